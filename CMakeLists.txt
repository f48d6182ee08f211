cmake_minimum_required(VERSION 3.25)
project(lktrack VERSION 0.1.0 DESCRIPTION "Video feature tracker and camera solver" LANGUAGES C CXX)

option(LKTRACK_CUDA "Build the CUDA solver when the toolkit is present" ON)
option(LKTRACK_TESTS "Build the tests and benchmarks" ON)
option(LKTRACK_WERROR "Treat compiler warnings as errors" OFF)
option(LKTRACK_PORTABLE "Link the static libraries from scripts/portable-deps.sh" OFF)
set(LKTRACK_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/scripts/cmake")
include(Compiler)
include(Dependencies)
include(Modules)

add_subdirectory(lib)
add_subdirectory(cuda)
add_subdirectory(app)
include(Packages)

if(LKTRACK_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
