add_compile_options(-Wall -Wextra -Wconversion $<$<BOOL:${REDTAG_WERROR}>:-Werror>)
# Without this, readdir and files over 2 GB fail on 32-bit ARM.
add_compile_definitions(_FILE_OFFSET_BITS=64)
# A note on 32-bit ARM about calling code from before GCC 7.
add_compile_options(-Wno-psabi)

set(CMAKE_POSITION_INDEPENDENT_CODE ON)
include(CheckPIESupported)
check_pie_supported()

if(CMAKE_BUILD_TYPE STREQUAL "Release")
  # Assertions stay on: stopping is better than filing a wrong record.
  set(CMAKE_CXX_FLAGS_RELEASE "-O2")
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_compile_options(-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2 -fstack-protector-strong
    -fstack-clash-protection -fvisibility=hidden -ffunction-sections -fdata-sections)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    add_compile_options(-fcf-protection)
  elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
    add_compile_options(-mbranch-protection=standard)
  endif()
  add_link_options(LINKER:--gc-sections,--as-needed,-z,relro,-z,now,-z,noexecstack)
  # GCC 12 sees overlaps that are not there in std::string's inlined code.
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
endif()

if(REDTAG_SANITIZE)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_compile_options(-g1 -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
elseif(REDTAG_TSAN)
  # Asio has fences, which TSan cannot follow. That can cause a false report, but hides no race.
  add_compile_options(-g1 -fsanitize=thread -Wno-tsan)
  add_link_options(-fsanitize=thread)
endif()
if(REDTAG_SANITIZE OR REDTAG_TSAN)
  # Linked into every program, so that it holds however the program is started.
  add_library(sanitizer_options OBJECT ${CMAKE_CURRENT_LIST_DIR}/sanitizer_options.cpp)
  link_libraries(sanitizer_options)
endif()

if(REDTAG_FUZZ)
  # Folders that hold no parser of ours are only linked, so they are compiled the quickest way.
  set(unfuzzed "$<IN_LIST:$<TARGET_PROPERTY:NAME>,http$<SEMICOLON>loop$<SEMICOLON>mqtt>")
  add_compile_options(-Wno-sign-conversion "$<IF:${unfuzzed},-fno-sanitize=all,-O1>"
    "$<$<NOT:${unfuzzed}>:-fsanitize=fuzzer-no-link>")
endif()

# Debian 12's 32-bit libraries have a 32-bit time_t, so it can be widened only in sources that pass
# none to a library. The clock and the times of files then keep working after 2038.
function(redtag_wide_time folder)
  list(TRANSFORM ARGN PREPEND ${folder}/)
  set_source_files_properties(${ARGN} DIRECTORY ${folder} PROPERTIES
    COMPILE_DEFINITIONS _TIME_BITS=64 SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
