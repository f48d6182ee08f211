# The manifest reader is part of the program, so its sources are compiled again here.
set(app_sources batch_manifest.cpp command.cpp console.cpp job_arguments.cpp)
list(TRANSFORM app_sources PREPEND "${PROJECT_SOURCE_DIR}/app/")
add_library(fuzzed_parsers STATIC input_parsers.cpp table_parsers.cpp ${app_sources})
target_include_directories(fuzzed_parsers PRIVATE .. "${PROJECT_SOURCE_DIR}/app")
target_link_libraries(fuzzed_parsers PRIVATE lktrack_pipeline CLI11::CLI11 spdlog::spdlog PkgConfig::FFmpeg)
target_compile_options(fuzzed_parsers PRIVATE -O0)

lktrack_add_tests(fuzz SOURCES replay_test.cpp LINK fuzzed_parsers)

# run.sh builds these.
if(LKTRACK_SANITIZE MATCHES fuzzer)
  foreach(family inputs tables)
    add_executable(fuzz_${family} fuzz_target.cpp)
    target_compile_definitions(fuzz_${family} PRIVATE PARSE=parse_as_${family})
    target_link_libraries(fuzz_${family} PRIVATE fuzzed_parsers)
    target_link_options(fuzz_${family} PRIVATE -fsanitize=fuzzer)
  endforeach()
endif()
