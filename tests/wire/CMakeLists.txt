redtag_tests(wire protocol transfer)
