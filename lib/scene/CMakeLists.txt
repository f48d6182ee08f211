lktrack_add_module(scene SOURCES frame_store.cpp map.cpp PUBLIC lktrack_core)
