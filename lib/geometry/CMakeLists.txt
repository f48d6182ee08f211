lktrack_add_module(geometry
  SOURCES absolute_pose.cpp pose_graph.cpp relative_pose.cpp rotation_fit.cpp
  PUBLIC lktrack_core
  PRIVATE opencv_calib3d Eigen3::Eigen)
