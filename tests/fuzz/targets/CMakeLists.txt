redtag_folder(fuzz_targets USES link test_support)
# They only drive the parsers, so they are neither optimised nor a guide to the fuzzer.
target_compile_options(fuzz_targets PRIVATE -O0 -U_FORTIFY_SOURCE
  $<$<BOOL:${REDTAG_FUZZ}>:-fno-sanitize=fuzzer-no-link>)
