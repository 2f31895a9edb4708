redtag_tests(protocol protocol)
