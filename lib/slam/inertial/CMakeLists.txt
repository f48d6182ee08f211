# The IMU is fitted to a finished Solution, so that needs nothing of the other stages.
lktrack_add_module(inertial
  SOURCES bridges.cpp fusion.cpp gyro_alignment.cpp imu_signal.cpp joined_segments.cpp metric_fit.cpp
          sparse_fit.cpp
  PUBLIC lktrack_core
  PRIVATE lktrack_world Eigen3::Eigen fmt::fmt)

target_link_libraries(lktrack_slam PRIVATE lktrack_inertial lktrack_world)
target_sources(lktrack_slam PRIVATE gps_priors.cpp)
