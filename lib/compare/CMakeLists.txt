lktrack_add_module(compare SOURCES tracks.cpp trajectories.cpp PUBLIC lktrack_io PRIVATE Eigen3::Eigen)
