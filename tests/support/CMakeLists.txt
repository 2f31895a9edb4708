redtag_folder(test_support USES platform GTest::gmock)
target_compile_definitions(test_support PRIVATE REDTAG_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
set_source_files_properties(test_main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# The files that tests read travel inside the test programs: "<name>\n<size>\n<bytes>" for each.
file(GLOB_RECURSE carried CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  ${PROJECT_SOURCE_DIR}/config/*.json ${PROJECT_SOURCE_DIR}/config/*.jsonl)
set(bundle "")
foreach(name IN LISTS carried)
  file(READ ${PROJECT_SOURCE_DIR}/${name} bytes)
  string(LENGTH "${bytes}" size)
  string(APPEND bundle "${name}\n${size}\n${bytes}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${name})
endforeach()
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/carried_files "${bundle}")
redtag_embed(test_support carried_files ${CMAKE_CURRENT_BINARY_DIR}/carried_files)
