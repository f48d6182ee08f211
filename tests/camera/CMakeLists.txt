lktrack_add_tests(camera SOURCES bearing_test.cpp projection_test.cpp LINK opencv_calib3d)
