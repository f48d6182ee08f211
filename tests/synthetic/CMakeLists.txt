add_library(test_synthetic STATIC path_error.cpp shot.cpp)
target_include_directories(test_synthetic PUBLIC ..)
target_link_libraries(test_synthetic PUBLIC lktrack_core)
