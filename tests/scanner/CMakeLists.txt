redtag_tests(scanner pages)
add_dependencies(scanner_tests redtag)
target_compile_definitions(scanner_tests PRIVATE REDTAG_CROSS_BUILD=$<BOOL:${CMAKE_CROSSCOMPILING}>)
