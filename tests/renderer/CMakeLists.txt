# Synthetic clips with exact truth: a library for tests, and a program that writes them to disk.
add_library(test_renderer STATIC clip_files.cpp conditions.cpp movers.cpp overlays.cpp presets.cpp renderer.cpp
  stage.cpp stereo.cpp texture.cpp track_errors.cpp)
target_include_directories(test_renderer PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(test_renderer PUBLIC lktrack_core PRIVATE fmt::fmt)

add_executable(render_clip main.cpp telemetry.cpp)
target_link_libraries(render_clip PRIVATE test_renderer CLI11::CLI11)
set_target_properties(render_clip PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
add_dependencies(all_tests render_clip)

lktrack_add_tests(conditions SOURCES conditions_test.cpp LINK test_renderer)
