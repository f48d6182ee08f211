# A family of parsers is the library parsers_of_FAMILY, from FAMILY.cpp. run.sh builds its fuzzer, fuzz_FAMILY.
function(add_parser_family family)
  add_library(parsers_of_${family} STATIC ${family}.cpp)
  target_include_directories(parsers_of_${family} PRIVATE ..)
  target_link_libraries(parsers_of_${family} PRIVATE ${ARGN})
  target_compile_options(parsers_of_${family} PRIVATE -O0)
  target_link_libraries(test_fuzz PRIVATE parsers_of_${family})
  if(LKTRACK_SANITIZE MATCHES fuzzer)
    add_executable(fuzz_${family} fuzz_target.cpp)
    target_compile_definitions(fuzz_${family} PRIVATE PARSE=parse_as_${family})
    target_link_libraries(fuzz_${family} PRIVATE lktrack_core parsers_of_${family})
    target_link_options(fuzz_${family} PRIVATE -fsanitize=fuzzer)
  endif()
endfunction()

lktrack_add_tests(fuzz SOURCES replay_test.cpp)

add_parser_family(calibrations lktrack_calibration)
add_parser_family(timestamps lktrack_video)
add_parser_family(tables lktrack_io)
add_parser_family(telemetry lktrack_sensors)
add_parser_family(inputs lktrack_calibration lktrack_video PkgConfig::FFmpeg)
add_parser_family(manifests lktrack_pipeline CLI11::CLI11 spdlog::spdlog)

# The manifest reader is part of the program, so its sources are compiled again here.
set(app_sources batch_manifest.cpp command.cpp console.cpp)
list(TRANSFORM app_sources PREPEND "${PROJECT_SOURCE_DIR}/app/")
target_sources(parsers_of_manifests PRIVATE ${app_sources})
target_include_directories(parsers_of_manifests PRIVATE "${PROJECT_SOURCE_DIR}/app")
