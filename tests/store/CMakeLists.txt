redtag_tests(store store)
