# Named on the command line, this folder would come before the cross compiler's own C headers and
# mix with them. CMake usually knows that it is searched anyway, but not behind ccache.
if(CMAKE_SYSROOT)
  list(APPEND CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES ${CMAKE_SYSROOT}/usr/include)
endif()

# Libraries are found by header and file name. Several ship no CMake package, and cJSON's names
# absolute paths that are wrong in a sysroot.
function(redtag_import name header)
  find_path(${name}_INCLUDE_DIR ${header} REQUIRED)
  add_library(ext::${name} INTERFACE IMPORTED GLOBAL)
  target_include_directories(ext::${name} INTERFACE ${${name}_INCLUDE_DIR})
  foreach(library IN LISTS ARGN)
    find_library(${library}_LIBRARY ${library} REQUIRED)
    target_link_libraries(ext::${name} INTERFACE ${${library}_LIBRARY})
  endforeach()
endfunction()

redtag_import(boost boost/asio.hpp)
redtag_import(cjson cjson/cJSON.h cjson)
redtag_import(cli11 CLI/CLI.hpp)
redtag_import(csv csv.h csv)
redtag_import(fmt fmt/core.h fmt)
redtag_import(lmdb lmdb.h lmdb)
redtag_import(mbedtls mbedtls/sha256.h mbedx509 mbedcrypto)
redtag_import(openssl openssl/ssl.h ssl crypto)
redtag_import(paho mqtt/async_client.h paho-mqttpp3 paho-mqtt3as)
redtag_import(re2 re2/re2.h re2)
redtag_import(simdjson simdjson.h simdjson)
redtag_import(xxhash xxhash.h xxhash)
redtag_import(zstd zstd.h zstd)

target_compile_definitions(ext::fmt INTERFACE FMT_SHARED)
# This changes the layout of simdjson's classes, so it must match the shared library.
target_compile_definitions(ext::simdjson INTERFACE SIMDJSON_THREADS_ENABLED=1)
# On 32-bit ARM it says in every file that it is slower there.
target_compile_definitions(ext::simdjson INTERFACE SIMDJSON_NO_PORTABILITY_WARNING)
