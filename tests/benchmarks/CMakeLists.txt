# One program for each NAME_benchmark.cpp, linked with the list NAME_libraries.
set(bal_libraries test_bal)
set(decode_libraries lktrack_video opencv_videoio opencv_imgproc fmt::fmt)
set(tracker_libraries lktrack_tracking lktrack_video opencv_video opencv_imgproc fmt::fmt)

file(GLOB benchmarks CONFIGURE_DEPENDS *_benchmark.cpp)
foreach(source ${benchmarks})
  cmake_path(GET source STEM program)
  string(REPLACE _benchmark _libraries libraries ${program})
  add_executable(${program} ${source})
  target_include_directories(${program} PRIVATE ..)
  target_link_libraries(${program} PRIVATE ${${libraries}})
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/benchmarks")
endforeach()
