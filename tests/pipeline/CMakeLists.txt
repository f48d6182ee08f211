lktrack_add_tests(pipeline SOURCES frame_dropper_test.cpp job_test.cpp memory_test.cpp stage_test.cpp LINK lktrack_pipeline)
