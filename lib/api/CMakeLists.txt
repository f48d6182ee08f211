# liblktrack.so, the one library that is installed. FFmpeg's archives cannot go into a shared library, so the
# portable build has only the program.
if(LKTRACK_PORTABLE)
  return()
endif()

add_library(lktrack_api SHARED session.cpp)
add_library(lktrack::lktrack ALIAS lktrack_api)
target_sources(lktrack_api PUBLIC FILE_SET HEADERS FILES lktrack/lktrack.hpp)
target_compile_features(lktrack_api INTERFACE cxx_std_17)
target_link_libraries(lktrack_api PRIVATE lktrack_pipeline)
target_link_options(lktrack_api PRIVATE LINKER:--exclude-libs,ALL LINKER:--gc-sections LINKER:--as-needed)
set_target_properties(lktrack_api PROPERTIES OUTPUT_NAME lktrack EXPORT_NAME lktrack VERSION ${PROJECT_VERSION}
                                             SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# Built here so that it is linted; tests/packages builds it as a user would.
add_executable(lktrack_example example/example.cpp)
target_link_libraries(lktrack_example PRIVATE lktrack::lktrack)
