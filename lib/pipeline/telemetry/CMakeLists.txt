target_sources(lktrack_pipeline PRIVATE describe.cpp load.cpp)
target_link_libraries(lktrack_pipeline PRIVATE lktrack_sensors)
