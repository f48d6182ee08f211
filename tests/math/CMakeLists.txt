lktrack_add_tests(math SOURCES quaternion_test.cpp se3_test.cpp LINK Eigen3::Eigen)
target_compile_options(test_math PRIVATE -O0)
