lktrack_add_tests(io SOURCES output_file_test.cpp queries_test.cpp results_test.cpp tables_test.cpp LINK lktrack_io)
