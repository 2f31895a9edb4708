# Built with the tests, but run by hand: docs/performance.md.
function(redtag_bench name)
  add_executable(${name}_bench ${name}.cpp)
  set_target_properties(${name}_bench PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench-bin)
  target_link_libraries(${name}_bench PRIVATE ${ARGN})
endfunction()

redtag_bench(clients http)
if(TARGET hub_core)
  redtag_bench(drain hub_database mqtt ext::paho test_support)
  add_dependencies(drain_bench redtag redtag-hub)
  redtag_bench(fleet hub_audit hub_decisions hub_oversight test_support)
endif()
