lktrack_add_tests(stabilize SOURCES motion_test.cpp warp_test.cpp
  LINK lktrack_stabilize lktrack_export opencv_core OpenCL::OpenCL PkgConfig::FFmpeg)
