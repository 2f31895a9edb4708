# An emulator's memory and threads would be measured along with the agent's.
if(TARGET redtag-hub AND NOT CMAKE_CROSSCOMPILING)
  redtag_tests(soak http)
  add_dependencies(soak_tests redtag redtag-hub)
endif()
