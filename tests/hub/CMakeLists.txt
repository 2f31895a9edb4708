if(TARGET hub_core)
  redtag_tests(hub hub_audit hub_decisions hub_oversight)
endif()
