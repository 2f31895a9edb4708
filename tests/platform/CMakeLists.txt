redtag_tests(platform platform)
