lktrack_add_tests(planar SOURCES plane_test.cpp stage.cpp LINK lktrack_planar opencv_core opencv_imgproc)
