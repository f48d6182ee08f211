target_sources(lktrack_slam PRIVATE)
