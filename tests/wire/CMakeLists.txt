redtag_tests(wire protocol)
