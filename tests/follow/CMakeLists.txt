lktrack_add_tests(follow
  SOURCES drawn_clip.cpp following_test.cpp job_test.cpp parts_test.cpp
  LINK lktrack_follow lktrack_tracking opencv_core)
