redtag_tests(fleet protocol mqtt)
add_dependencies(fleet_tests redtag)
if(TARGET redtag-hub)
  add_dependencies(fleet_tests redtag-hub)
endif()

# Each demo checks the exit status of every command that it shows.
if(TARGET redtag-hub AND NOT CMAKE_CROSSCOMPILING)
  foreach(story station fleet)
    add_test(NAME demo.${story} COMMAND ${PROJECT_SOURCE_DIR}/scripts/demo ${story})
    set_tests_properties(demo.${story} PROPERTIES
      ENVIRONMENT REDTAG_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY} TIMEOUT 300)
  endforeach()
endif()
