# Third-party libraries. scripts/setup.sh installs them.

function(lktrack_refuse_missing what)
  message(FATAL_ERROR "lktrack cannot be built without ${what}. On Debian or Ubuntu, run scripts/setup.sh in a "
                      "checkout of lktrack to install all that it needs. On other systems it lists the packages.")
endfunction()

macro(lktrack_find name)
  find_package(${name} ${ARGN})
  if(NOT ${name}_FOUND)
    lktrack_refuse_missing(${name})
  endif()
endmacro()

macro(lktrack_find_modules name)
  pkg_check_modules(${name} IMPORTED_TARGET ${ARGN})
  if(NOT ${name}_FOUND)
    lktrack_refuse_missing(${name})
  endif()
endmacro()

if(LKTRACK_PORTABLE)
  include(Portable)
endif()

find_package(Threads REQUIRED)
lktrack_find(PkgConfig)
lktrack_find(OpenCV 4 COMPONENTS core imgproc imgcodecs videoio video calib3d)
lktrack_find(OpenCL)
lktrack_find(Eigen3 NO_MODULE)
lktrack_find(fmt)
lktrack_find(spdlog)
lktrack_find(CLI11)
lktrack_find(nlohmann_json)
lktrack_find(yaml-cpp)
if(NOT TARGET yaml-cpp::yaml-cpp)  # Before 0.8, the target has no namespace.
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()
lktrack_find_modules(FFmpeg libavformat libavcodec libswresample libswscale libavutil)
lktrack_find_modules(Zlib zlib)
lktrack_find_modules(GeographicLib geographiclib)
lktrack_find_modules(Pugixml pugixml)

if(LKTRACK_PORTABLE)
  lktrack_prefer_system_archives()
endif()
