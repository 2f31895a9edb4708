if(TARGET hub_core)
  redtag_tests(simulation link hub_audit hub_decisions hub_oversight ext::mbedtls ext::xxhash)
  # stand_ins.cpp takes these calls.
  foreach(function getrandom statvfs64 mbedtls_ecdsa_sign_det_ext mbedtls_ecdsa_verify)
    target_link_options(simulation_tests PRIVATE LINKER:--wrap=${function})
  endforeach()
  # Unlike other tests, the long form of this one runs for longer than it compiles.
  target_compile_options(simulation_tests PRIVATE $<$<CONFIG:Release>:-O1>)
endif()
