redtag_folder(test_support USES platform GTest::gmock GTest::gtest_main)
target_compile_definitions(test_support PRIVATE REDTAG_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
