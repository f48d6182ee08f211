lktrack_add_module(follow
  SOURCES align.cpp background.cpp companions.cpp flow.cpp follow.cpp join.cpp patch.cpp point_tracker.cpp pyramid.cpp
          search.cpp sweep.cpp tracked_frames.cpp view.cpp
  PUBLIC lktrack_core
  PRIVATE lktrack_tracking fmt::fmt opencv_core opencv_imgproc)
