lktrack_add_module(stabilize
  SOURCES bounded_smoothing.cpp measure.cpp shot.cpp steady_path.cpp step_fit.cpp transforms.cpp warper.cpp
  PUBLIC lktrack_io lktrack_tracking lktrack_video
  PRIVATE Eigen3::Eigen OpenCL::OpenCL PkgConfig::FFmpeg fmt::fmt)

include(Embed)
lktrack_embed_text(lktrack_stabilize "${PROJECT_SOURCE_DIR}/cl/warp.cl")
