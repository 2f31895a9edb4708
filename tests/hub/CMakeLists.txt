if(TARGET hub_core)
  redtag_tests(hub hub_core)
endif()
