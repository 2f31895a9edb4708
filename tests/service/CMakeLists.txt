redtag_tests(service operations http)
add_dependencies(service_tests redtag)
