# Tells the tests how to start the programs, as a list of C++ string literals.
function(redtag_test_command macro)
  list(JOIN ARGN "\",\"" words)
  target_compile_definitions(test_support PRIVATE "${macro}=\"${words}\"")
endfunction()

set(bin ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
redtag_test_command(REDTAG_COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} ${bin}/redtag)
if(REDTAG_HUB)
  redtag_test_command(REDTAG_HUB_COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} ${bin}/redtag-hub)
else()
  redtag_test_command(REDTAG_HUB_COMMAND ${PROJECT_SOURCE_DIR}/build/release/bin/redtag-hub)
endif()
