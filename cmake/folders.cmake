# The folders that every record passes through. The agent's others are optimised for size.
set(hot_folders platform rules formats protocol store station intake)

# Makes the current folder one library. A folder links only what it may use, so a forbidden
# dependency fails to link in that folder's tests.
function(redtag_folder name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;PRIVATE")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC ${arg_USES} PRIVATE ${arg_PRIVATE})
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  if(folder MATCHES "^(agent|platform)/" AND NOT name IN_LIST hot_folders)
    target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:-Os>)
  endif()
endfunction()

# Makes the current folder one GoogleTest program, linked with the given libraries.
function(redtag_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  set_target_properties(${name}_tests PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
  target_link_libraries(${name}_tests PRIVATE ${ARGN} test_support)
  # Optimising the tests themselves would take longer than running them.
  target_compile_options(${name}_tests PRIVATE -O0 -U_FORTIFY_SOURCE)
  gtest_discover_tests(${name}_tests TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST
    DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 300)
endfunction()

# Compiles a file into `target` as `std::string_view redtag::embedded::<function>()`.
function(redtag_embed target function file)
  file(READ ${file} hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded_${function}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include <string_view>
namespace redtag::embedded {
std::string_view @function@() {
  using namespace std::string_view_literals;
  return "@escaped@"sv;
}
}  // namespace redtag::embedded
]])
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(${target} PRIVATE ${source})
endfunction()

# Adds every folder below the current one that has a CMakeLists.txt.
function(redtag_subfolders)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# Of an inline function's copies the linker keeps the first, which should be one built for speed.
function(redtag_link_hot_folders_first program)
  foreach(folder IN LISTS hot_folders)
    target_sources(${program} PRIVATE $<$<CONFIG:Release>:$<TARGET_OBJECTS:${folder}>>)
  endforeach()
endfunction()
