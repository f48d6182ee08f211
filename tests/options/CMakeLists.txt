lktrack_add_tests(options SOURCES schema_test.cpp LINK lktrack_options)
target_compile_options(test_options PRIVATE -O0)
