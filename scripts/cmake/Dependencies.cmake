# Third-party libraries. scripts/setup.sh installs them.

if(LKTRACK_PORTABLE)
  include(Portable)
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(OpenCV 4 REQUIRED COMPONENTS core imgproc imgcodecs videoio video calib3d)
find_package(OpenCL REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(yaml-cpp REQUIRED)
if(NOT TARGET yaml-cpp::yaml-cpp)  # Before 0.8, the target has no namespace.
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()
pkg_check_modules(FFmpeg REQUIRED IMPORTED_TARGET libavformat libavcodec libswresample libswscale libavutil)
pkg_check_modules(Zlib REQUIRED IMPORTED_TARGET zlib)

if(LKTRACK_PORTABLE)
  lktrack_prefer_system_archives()
endif()
