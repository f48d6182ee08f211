lktrack_add_tests(stabilize SOURCES motion_test.cpp warp_test.cpp
  LINK lktrack_stabilize lktrack_export opencv_core OpenCL::OpenCL PkgConfig::FFmpeg)

# Oclgrind poses as a GPU, so it runs the kernel without the loads that only a CPU gets.
find_program(OCLGRIND oclgrind)
if(OCLGRIND AND NOT LKTRACK_SANITIZE)
  add_test(NAME "stabilize: Oclgrind finds no race or overrun"
           COMMAND "${OCLGRIND}" --check-api --data-races --max-errors 20 $<TARGET_FILE:test_stabilize> "*on a GPU")
  set_tests_properties("stabilize: Oclgrind finds no race or overrun" PROPERTIES
    LABELS stabilize TIMEOUT 900 ENVIRONMENT "LKTRACK_CACHE_DIR=${CMAKE_CURRENT_SOURCE_DIR}/CMakeLists.txt/cache"
    FAIL_REGULAR_EXPRESSION "Kernel:|OCLGRIND|Oclgrind -|divergence")
endif()
