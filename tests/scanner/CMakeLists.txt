redtag_tests(scanner pages)
add_dependencies(scanner_tests redtag)
