redtag_tests(api http)
add_dependencies(api_tests redtag)
