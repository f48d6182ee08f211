lktrack_add_module(follow
  SOURCES align.cpp background.cpp blob.cpp companions.cpp confidence.cpp flow.cpp follow.cpp followed_frames.cpp join.cpp
          motion_model.cpp occlusion_watch.cpp patch.cpp point_finding.cpp point_tracker.cpp pyramid.cpp search.cpp sweep.cpp
          tracked_frames.cpp view.cpp
  PUBLIC lktrack_core
  PRIVATE lktrack_tracking fmt::fmt opencv_core opencv_imgproc)
