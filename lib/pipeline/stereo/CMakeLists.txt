target_sources(lktrack_pipeline PRIVATE clip_lag.cpp pair_check.cpp right_clip.cpp)
