redtag_tests(rules rules)
