lktrack_add_tests(video
  SOURCES clips.cpp colour_test.cpp damage_test.cpp decoders_test.cpp formats_test.cpp hardware_test.cpp
          nvdec_test.cpp refusals_test.cpp selection_test.cpp sequences_test.cpp stretch_test.cpp timing_test.cpp
          floats_test.cpp silent_damage_test.cpp replay_test.cpp
  LINK lktrack_video test_renderer fmt::fmt opencv_imgcodecs PkgConfig::FFmpeg)
target_compile_options(test_video PRIVATE -O1)

# A machine that has NVIDIA's codec headers would otherwise never compile or lint this.
add_library(no_nvdec OBJECT "${PROJECT_SOURCE_DIR}/lib/video/nvdec/no_nvdec.cpp")
target_link_libraries(no_nvdec PRIVATE lktrack_core PkgConfig::FFmpeg)
