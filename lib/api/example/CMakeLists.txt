cmake_minimum_required(VERSION 3.22)
project(lktrack_example CXX)

find_package(lktrack REQUIRED)
add_executable(example example.cpp)
target_link_libraries(example PRIVATE lktrack::lktrack)
add_executable(track_file track_file.cpp)
target_link_libraries(track_file PRIVATE lktrack::lktrack)
