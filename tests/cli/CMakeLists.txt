redtag_tests(cli)
add_dependencies(cli_tests redtag)
