lktrack_add_module(pipeline
  SOURCES assess.cpp camera_setup.cpp clip_job.cpp device_pool.cpp failure.cpp fallback_tracker.cpp
          live_poses.cpp repair.cpp tracked_clip.cpp
          job_outputs.cpp job_run.cpp memory_claim.cpp memory_limits.cpp
          overwrites.cpp rewrite_job.cpp solve_job.cpp solve_stage.cpp stream_job.cpp summary.cpp tracking_chain.cpp
          choice_job.cpp choice_outputs.cpp choice_run.cpp stabilize_job.cpp steady_pass.cpp
  PUBLIC lktrack_export lktrack_io lktrack_options lktrack_slam lktrack_solver lktrack_tracking lktrack_video
  PRIVATE lktrack_follow lktrack_planar lktrack_stabilize lktrack_world opencv_core PkgConfig::FFmpeg)
add_subdirectory(stereo)
add_subdirectory(telemetry)
target_compile_definitions(lktrack_pipeline PRIVATE LKTRACK_VERSION="${PROJECT_VERSION}")
