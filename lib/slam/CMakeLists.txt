lktrack_add_module(slam
  SOURCES calibration/intrinsics_prior.cpp calibration/self_calibration.cpp finalize/final_poses.cpp
          finalize/finish_maps.cpp finalize/motion_labels.cpp finalize/scale_break.cpp
          finalize/solution_builder.cpp frontend/localisation.cpp frontend/parallax.cpp
          frontend/pose_tracker.cpp incremental_mapper.cpp initialization/initializer.cpp
          initialization/model_selection.cpp loop_closing/atlas.cpp loop_closing/descriptor_index.cpp
          live/rolling_mapper.cpp live/provisional_tracker.cpp
          loop_closing/loop_correction.cpp loop_closing/place_recognition.cpp loop_closing/reobservations.cpp
          mapping/bundle_adjustment.cpp mapping/keyframe_insertion.cpp mapping/landmark_weights.cpp
          mapping/map_editing.cpp mapping/problem_selection.cpp odometry.cpp stats.cpp
          stereo/agreement.cpp stereo/stereo_mapping.cpp
          verification/camera_selection.cpp verification/candidate.cpp verification/footprint.cpp
          verification/linear_model.cpp verification/model_trials.cpp verification/revision.cpp
          verification/scene_selection.cpp verification/still_tracks.cpp verification/track_fit.cpp
          verification/verdict.cpp
  PUBLIC lktrack_scene lktrack_solver fmt::fmt
  PRIVATE lktrack_geometry Eigen3::Eigen)
add_subdirectory(inertial)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(lktrack_slam PRIVATE -mpopcnt)
endif()
