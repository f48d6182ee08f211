# Language levels, warnings, sanitizers and the optional CUDA compiler.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
if(CMAKE_BUILD_TYPE STREQUAL "Debug")
  string(APPEND CMAKE_CXX_COMPILE_OBJECT " -O0")  # Last, so that it overrides the levels that targets choose.
endif()
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)  # With CMAKE_UNITY_BUILD, one file for each target.

add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wpedantic;-fno-math-errno>")
if(LKTRACK_WERROR)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Werror>"
                      "$<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>")
endif()

if(LKTRACK_SANITIZE)
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=${LKTRACK_SANITIZE};-fno-sanitize-recover=all;-O1;-g1>")
  add_link_options(-fsanitize=${LKTRACK_SANITIZE})
  # A comma would split a generator expression that asks whether there are sanitizers.
  string(REPLACE "," "+" LKTRACK_SANITIZE "${LKTRACK_SANITIZE}")
endif()

if(LKTRACK_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    # Turing to Blackwell as machine code, and PTX that later generations compile on first use.
    if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
      set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 86-real 90 120-real)
      set(default_architectures ON)
    endif()
    set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
    enable_language(CUDA)
    # CMake before 3.25.2 does not know nvcc's flag for C++20.
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA_STANDARD 20)
    if(default_architectures AND CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12.8)
      list(REMOVE_ITEM CMAKE_CUDA_ARCHITECTURES 120-real)
    endif()
  else()
    message(STATUS "No CUDA toolkit found: building the CPU solver only. For the GPU solver, install "
                   "CUDA 12 or later from https://developer.nvidia.com/cuda-downloads and put nvcc on PATH.")
    set(LKTRACK_CUDA OFF)
  endif()
endif()
