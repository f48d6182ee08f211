# With the headers of math and camera, which have no sources.
lktrack_add_module(core SOURCES core/file_names.cpp core/spool.cpp core/thread_pool.cpp PUBLIC Threads::Threads)

file(GLOB modules CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(module ${modules})
  cmake_path(GET module PARENT_PATH folder)
  add_subdirectory("${folder}")
endforeach()
