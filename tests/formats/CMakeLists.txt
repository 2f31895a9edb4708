redtag_tests(formats formats)
