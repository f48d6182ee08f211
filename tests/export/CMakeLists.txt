lktrack_add_tests(export SOURCES geometry_test.cpp LINK lktrack_export opencv_core)
target_sources(test_export PRIVATE report_test.cpp)
target_link_libraries(test_export PRIVATE PkgConfig::Zlib)
