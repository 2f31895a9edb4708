redtag_tests(faults store http)
target_sources(faults_tests PRIVATE ../power/disk.cpp)
set_target_properties(faults_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
add_dependencies(faults_tests redtag)
if(TARGET redtag-hub)
  add_dependencies(faults_tests redtag-hub)
endif()
target_compile_definitions(faults_tests PRIVATE REDTAG_CROSS_BUILD=$<BOOL:${CMAKE_CROSSCOMPILING}>)

find_library(REDTAG_FAKETIME NAMES libfaketimeMT.so.1 PATH_SUFFIXES faketime)
add_library(real_timers MODULE preload/real_timers.cpp)
add_dependencies(faults_tests real_timers)
target_compile_definitions(faults_tests PRIVATE
  REDTAG_FAKETIME="${REDTAG_FAKETIME}" REDTAG_REAL_TIMERS="$<TARGET_FILE:real_timers>")
