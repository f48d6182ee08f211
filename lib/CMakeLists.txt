# Header-only modules: core (plain types), math and camera.
add_library(lktrack_core INTERFACE)
target_include_directories(lktrack_core INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(lktrack_core INTERFACE Threads::Threads)

file(GLOB modules CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(module ${modules})
  cmake_path(GET module PARENT_PATH folder)
  add_subdirectory("${folder}")
endforeach()
