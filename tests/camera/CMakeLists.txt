lktrack_add_tests(camera SOURCES projection_test.cpp LINK opencv_calib3d)
