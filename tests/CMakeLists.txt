find_package(Catch2 REQUIRED)
include(Catch)

add_custom_target(all_tests)  # The test programs, without the benchmarks.

add_library(test_support STATIC support/main.cpp)
target_include_directories(test_support PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC Catch2::Catch2 lktrack_core)
if(Catch2_VERSION VERSION_GREATER_EQUAL 3)
  target_include_directories(test_support BEFORE PUBLIC support/catch2_v3)
  target_link_libraries(test_support PUBLIC Catch2::Catch2WithMain)
endif()
target_compile_options(test_support PRIVATE -O0)

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory("${folder}")
endforeach()
