add_executable(lktrack
  batch_clip.cpp batch_command.cpp batch_list.cpp batch_manifest.cpp batch_outputs.cpp batch_search.cpp checks.cpp
  choice_commands.cpp command.cpp compare_command.cpp console.cpp devices_command.cpp main.cpp manual_command.cpp probe_command.cpp
  signals.cpp solve_command.cpp stabilize_command.cpp track_command.cpp)
target_link_libraries(lktrack PRIVATE lktrack_api_objects lktrack_compare CLI11::CLI11 spdlog::spdlog opencv_core
                                      opencv_imgcodecs)
set_target_properties(lktrack PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
# Nothing here is hot, and CLI11 is slow to optimise.
target_compile_options(lktrack PRIVATE -O1)

# Instrumented, these take minutes to optimise, and the tests spend seconds in them.
if(LKTRACK_SANITIZE)
  foreach(target lktrack lktrack_calibration lktrack_compare lktrack_export lktrack_io lktrack_options
                 lktrack_pipeline)
    target_compile_options(${target} PRIVATE -O0)
  endforeach()
endif()
