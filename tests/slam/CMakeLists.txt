lktrack_add_tests(slam
  SOURCES calibration_test.cpp frame_store_test.cpp live_test.cpp map_test.cpp motion_test.cpp path_test.cpp
          places_test.cpp sensors_test.cpp revision_test.cpp story_test.cpp
  LINK lktrack_slam test_synthetic)

