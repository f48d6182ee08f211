lktrack_add_tests(solver
  SOURCES backend_test.cpp bundle_test.cpp poses_test.cpp priors_test.cpp reprojection_test.cpp rig_test.cpp
  LINK lktrack_solver test_synthetic)
target_compile_options(test_solver PRIVATE -fopenmp-simd)

# Ceres is an oracle and a peer. It stays out of the other test program, which can then be linked statically.
find_package(Ceres REQUIRED)
add_library(test_bal STATIC bal.cpp)
target_include_directories(test_bal PUBLIC .)
target_link_libraries(test_bal PUBLIC lktrack_solver PRIVATE Ceres::ceres)
lktrack_add_tests(ceres SOURCES ceres_test.cpp LINK test_bal test_synthetic)
