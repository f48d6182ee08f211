lktrack_add_module(world
  SOURCES floor.cpp georeference.cpp gps_clock.cpp path_fit.cpp placement.cpp procrustes.cpp
  PUBLIC lktrack_core
  PRIVATE lktrack_geodesy Eigen3::Eigen fmt::fmt)
