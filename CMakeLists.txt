cmake_minimum_required(VERSION 3.25)
project(redtag VERSION 0.1.0 LANGUAGES CXX)

option(REDTAG_TESTS "Build the tests" ON)
if(CMAKE_CROSSCOMPILING)
  option(REDTAG_HUB "Build redtag-hub" OFF)
else()
  option(REDTAG_HUB "Build redtag-hub" ON)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_compile_options(-Wall -Wextra -Wconversion -Werror)
add_compile_definitions(_FILE_OFFSET_BITS=64)

include(cmake/dependencies.cmake)
include(cmake/folders.cmake)

add_subdirectory(platform)
add_subdirectory(agent)
if(REDTAG_HUB AND EXISTS ${PROJECT_SOURCE_DIR}/hub/CMakeLists.txt)
  add_subdirectory(hub)
endif()

if(REDTAG_TESTS)
  enable_testing()
  add_subdirectory(tests)
  include(cmake/test_commands.cmake)
endif()
