if(TARGET hub_console)
  redtag_tests(console hub_console)
  if(NOT CMAKE_CROSSCOMPILING)
    # Debian's own Python, since that is the one that has python3-selenium.
    add_test(NAME console.InABrowser
      COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/browser_test.py -v)
    set_tests_properties(console.InABrowser PROPERTIES TIMEOUT 600
      ENVIRONMENT REDTAG_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  endif()
endif()
