lktrack_add_tests(export SOURCES geometry_test.cpp matchmove_test.cpp report_test.cpp
                  LINK lktrack_export opencv_core PkgConfig::Zlib)
