lktrack_add_tests(tracking
  SOURCES accuracy_test.cpp descriptor_test.cpp device_test.cpp inputs_test.cpp kernels_test.cpp limits_test.cpp
          reference_lk.cpp pair_flow_test.cpp patterns_test.cpp renderer_test.cpp seeds_test.cpp tracking_support.cpp
          transitions_test.cpp
  LINK lktrack_tracking test_renderer OpenCL::OpenCL opencv_video opencv_imgproc)

# Drivers read their environment once in a process, so these tests run a small program.
add_executable(track_tiny_clip tiny_clip.cpp)
target_link_libraries(track_tiny_clip PRIVATE lktrack_tracking test_renderer)
add_dependencies(all_tests track_tiny_clip)

add_test(NAME "tracking: no OpenCL driver" COMMAND track_tiny_clip --device-only)
set_tests_properties("tracking: no OpenCL driver" PROPERTIES LABELS tracking
  ENVIRONMENT "OCL_ICD_VENDORS=${CMAKE_CURRENT_BINARY_DIR}/no-drivers;OCL_ICD_FILENAMES="
  PASS_REGULAR_EXPRESSION "no OpenCL device found; install")

add_test(NAME "tracking: PoCL cannot write its cache" COMMAND track_tiny_clip --device-only)
set_tests_properties("tracking: PoCL cannot write its cache" PROPERTIES LABELS tracking
  ENVIRONMENT "POCL_CACHE_DIR=${CMAKE_CURRENT_SOURCE_DIR}/CMakeLists.txt/cache")

# Oclgrind poses as a GPU, so it runs the kernels with 32 lanes for each point. Its --uninitialized
# check is left out: version 21.10 crashes in it on vector shuffles with unused elements.
find_program(OCLGRIND oclgrind)
if(OCLGRIND AND NOT LKTRACK_SANITIZE)
  add_test(NAME "tracking: Oclgrind finds no race or overrun"
           COMMAND "${OCLGRIND}" --check-api --data-races --max-errors 20 $<TARGET_FILE:track_tiny_clip>)
  add_test(NAME "tracking: Oclgrind finds no race or overrun in a pair's flow"
           COMMAND "${OCLGRIND}" --check-api --data-races --max-errors 20 $<TARGET_FILE:test_tracking>
                   "a pair's flow holds in the corners of a tiny picture on the GPU")
  set_tests_properties("tracking: Oclgrind finds no race or overrun"
                       "tracking: Oclgrind finds no race or overrun in a pair's flow" PROPERTIES
    LABELS tracking TIMEOUT 900 ENVIRONMENT "LKTRACK_CACHE_DIR=${CMAKE_CURRENT_SOURCE_DIR}/CMakeLists.txt/cache"
    FAIL_REGULAR_EXPRESSION "Kernel:|OCLGRIND|Oclgrind -|divergence")
endif()
