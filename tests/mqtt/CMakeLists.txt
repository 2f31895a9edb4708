redtag_tests(mqtt mqtt)
