redtag_tests(crypto crypto)
