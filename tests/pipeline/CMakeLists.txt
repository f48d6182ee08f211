lktrack_add_tests(pipeline SOURCES job_test.cpp memory_test.cpp stage_test.cpp LINK lktrack_pipeline)
