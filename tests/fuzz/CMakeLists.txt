add_library(parsers_of_inputs STATIC input_parsers.cpp)
target_link_libraries(parsers_of_inputs PRIVATE lktrack_calibration lktrack_video PkgConfig::FFmpeg)

# The manifest reader is part of the program, so its sources are compiled again here.
set(app_sources batch_manifest.cpp command.cpp console.cpp)
list(TRANSFORM app_sources PREPEND "${PROJECT_SOURCE_DIR}/app/")
add_library(parsers_of_tables STATIC table_parsers.cpp ${app_sources})
target_include_directories(parsers_of_tables PRIVATE .. "${PROJECT_SOURCE_DIR}/app")
target_link_libraries(parsers_of_tables PRIVATE lktrack_pipeline CLI11::CLI11 spdlog::spdlog)
target_compile_options(parsers_of_tables PRIVATE -O0)

lktrack_add_tests(fuzz SOURCES replay_test.cpp LINK parsers_of_inputs parsers_of_tables)

# run.sh builds these.
if(LKTRACK_SANITIZE MATCHES fuzzer)
  foreach(family inputs tables)
    add_executable(fuzz_${family} fuzz_target.cpp)
    target_compile_definitions(fuzz_${family} PRIVATE PARSE=parse_as_${family})
    target_link_libraries(fuzz_${family} PRIVATE lktrack_core parsers_of_${family})
    target_link_options(fuzz_${family} PRIVATE -fsanitize=fuzzer)
  endforeach()
endif()
