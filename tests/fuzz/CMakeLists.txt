add_subdirectory(targets)
redtag_tests(fuzz fuzz_targets)

if(REDTAG_FUZZ)
  add_executable(fuzzer libfuzzer/entry.cpp)
  target_link_libraries(fuzzer PRIVATE fuzz_targets)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
