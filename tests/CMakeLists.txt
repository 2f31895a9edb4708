find_package(GTest REQUIRED)
include(GoogleTest)

redtag_subfolders()
