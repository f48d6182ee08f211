# Enables the CUDA language if there is an nvcc that knows C++20, and otherwise turns LKTRACK_CUDA off.

include(CheckLanguage)
check_language(CUDA)
set(nvcc_version 0)
set(obstacle "No CUDA toolkit that works with this C++ compiler was found")
if(CMAKE_CUDA_COMPILER)
  # The version is needed before enable_language, which fails on an architecture that nvcc does not know.
  execute_process(COMMAND "${CMAKE_CUDA_COMPILER}" --version OUTPUT_VARIABLE nvcc_banner)
  if(nvcc_banner MATCHES "release ([0-9.]+)")
    set(nvcc_version ${CMAKE_MATCH_1})
    set(obstacle "${CMAKE_CUDA_COMPILER} is CUDA ${nvcc_version}, which is too old")
  endif()
endif()

if(nvcc_version VERSION_LESS 12)
  message(STATUS "${obstacle}: building the CPU solver only. For the GPU solver, install CUDA 12 or later from "
                 "https://developer.nvidia.com/cuda-downloads, put its nvcc first on PATH, and run CMake again.")
  set(LKTRACK_CUDA OFF)
  unset(CMAKE_CUDA_COMPILER)
  unset(CMAKE_CUDA_COMPILER CACHE)  # So that the next run looks again.
  return()
endif()

# Turing to Blackwell as machine code, and PTX that later generations compile on first use.
if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 86-real 90)
  if(nvcc_version VERSION_GREATER_EQUAL 12.8)
    list(APPEND CMAKE_CUDA_ARCHITECTURES 120-real)
  endif()
endif()
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
enable_language(CUDA)
# CMake before 3.25.2 does not know nvcc's flag for C++20.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA_STANDARD 20)
