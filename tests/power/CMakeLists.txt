if(NOT TARGET redtag-hub OR CMAKE_CROSSCOMPILING)
  return()
endif()

redtag_tests(power http protocol)

# The same programs with their commits left unsynced, to show that the rig notices.
function(redtag_unsynced program library)
  add_executable(unsynced-${program} unsynced/${program}.cpp $<TARGET_OBJECTS:${program}>)
  target_link_libraries(unsynced-${program} PRIVATE ${library})
  set_target_properties(unsynced-${program} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
  add_dependencies(power_tests ${program} unsynced-${program})
endfunction()

redtag_unsynced(redtag cli)
target_link_options(unsynced-redtag PRIVATE -Wl,--wrap=mdb_env_open)
redtag_unsynced(redtag-hub hub_cli)
