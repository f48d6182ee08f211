lktrack_add_module(odometry
  SOURCES adjustment.cpp atlas.cpp final_poses.cpp follower.cpp frame_store.cpp intrinsics_prior.cpp
          localise.cpp loop_closing.cpp map.cpp map_editing.cpp motion_labels.cpp odometry.cpp parallax.cpp
          point_weights.cpp recognition.cpp self_calibration.cpp solution_builder.cpp start_search.cpp
          ties.cpp track_looks.cpp two_view_start.cpp
  PUBLIC lktrack_solver
  PRIVATE lktrack_geometry fmt::fmt)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(lktrack_odometry PRIVATE -mpopcnt)
endif()
