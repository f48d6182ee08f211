lktrack_add_tests(calibration SOURCES fit_test.cpp formats_test.cpp models_test.cpp stereo_test.cpp
  LINK lktrack_calibration opencv_core)
target_compile_options(test_calibration PRIVATE -O0)
