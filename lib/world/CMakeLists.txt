lktrack_add_module(world SOURCES floor.cpp placement.cpp PUBLIC lktrack_core PRIVATE Eigen3::Eigen fmt::fmt)
