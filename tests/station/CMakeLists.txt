redtag_tests(station operations)
