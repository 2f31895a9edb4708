# Tells the tests where the programs are, and what runs them: C++ string literals, each with a comma.
set(emulator_words "")
foreach(word IN LISTS CMAKE_CROSSCOMPILING_EMULATOR)
  string(APPEND emulator_words "\"${word}\",")
endforeach()

target_compile_definitions(test_support PRIVATE
  "REDTAG_EMULATOR=${emulator_words}"
  REDTAG_BIN="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
  REDTAG_NATIVE_BIN="${PROJECT_SOURCE_DIR}/build/release/bin"
  REDTAG_CROSS=$<BOOL:${CMAKE_CROSSCOMPILING}>
  REDTAG_HAS_HUB=$<BOOL:${REDTAG_HUB}>)
