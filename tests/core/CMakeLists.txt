lktrack_add_tests(core SOURCES cpu_count_test.cpp spool_test.cpp thread_pool_test.cpp worker_test.cpp)
target_compile_options(test_core PRIVATE -O0)
