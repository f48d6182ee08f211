lktrack_add_tests(sensors
  SOURCES georeference_test.cpp gpmf_test.cpp inertial_test.cpp logs_test.cpp
  LINK lktrack_inertial lktrack_sensors lktrack_world)
