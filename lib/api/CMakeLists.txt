# The API's code. The program links these objects, so that it needs no shared library of its own.
add_library(lktrack_api_objects OBJECT controlled_job.cpp frame_stream.cpp jobs.cpp options.cpp result.cpp
                                       session.cpp)
target_include_directories(lktrack_api_objects PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(lktrack_api_objects PUBLIC lktrack_pipeline)

# liblktrack.so, the one library that is installed. FFmpeg's archives cannot go into a shared library, so the
# portable build has only the program.
if(LKTRACK_PORTABLE)
  return()
endif()

add_library(lktrack_api SHARED)
add_library(lktrack::lktrack ALIAS lktrack_api)
target_include_directories(lktrack_api PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>")
target_compile_features(lktrack_api INTERFACE cxx_std_17)
target_link_libraries(lktrack_api PRIVATE lktrack_api_objects)
target_link_options(lktrack_api PRIVATE LINKER:--exclude-libs,ALL LINKER:--gc-sections LINKER:--as-needed)
set_target_properties(lktrack_api PROPERTIES OUTPUT_NAME lktrack EXPORT_NAME lktrack VERSION ${PROJECT_VERSION}
                                             SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# Built here, as C++17, so that they are linted and tested; tests/cli/test_packages.py builds them as a user would.
foreach(name example track_file)
  add_executable(lktrack_${name} example/${name}.cpp)
  target_link_libraries(lktrack_${name} PRIVATE lktrack::lktrack)
  set_target_properties(lktrack_${name} PROPERTIES CXX_STANDARD 17)
endforeach()
