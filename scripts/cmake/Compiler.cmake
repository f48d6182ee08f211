# Language levels, warnings and sanitizers.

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
  # These keep each small matrix in memory. AddressSanitizer finds most of their faults when a pointer is used.
  if(NOT LKTRACK_SANITIZE_ALL)
    add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-fno-sanitize-address-use-after-scope>"
                        "$<$<COMPILE_LANGUAGE:CXX>:-fno-sanitize=null,alignment,object-size,pointer-overflow,vptr>")
  endif()
  add_link_options(-fsanitize=${LKTRACK_SANITIZE})
  # A comma would split a generator expression that asks whether there are sanitizers.
  string(REPLACE "," "+" LKTRACK_SANITIZE "${LKTRACK_SANITIZE}")
endif()
