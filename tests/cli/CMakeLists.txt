# These run the real program, through pytest. Each file is one CTest entry.

add_library(failing_device MODULE failing_device.cpp)
target_include_directories(failing_device PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_libraries(failing_device PRIVATE ${CMAKE_DL_LIBS})
add_library(old_driver MODULE old_driver.cpp)
set_target_properties(old_driver PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY old_driver)
add_dependencies(all_tests lktrack failing_device old_driver)

find_program(LKTRACK_PYTEST pytest PATHS "${PROJECT_SOURCE_DIR}/build/venv/bin" NO_DEFAULT_PATH)
if(NOT LKTRACK_PYTEST)
  message(STATUS "The command-line tests need build/venv, which scripts/test.sh makes")
  return()
endif()

# Labels: `slow` is left out of the sanitizer runs, `threads` also runs under TSan, and `readers` needs the
# large programs of scripts/test.sh --all.
function(add_cli_test name)
  add_test(NAME "cli: ${name}" COMMAND "${LKTRACK_PYTEST}" "${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py")
  set_tests_properties("cli: ${name}" PROPERTIES LABELS "cli;${ARGN}" TIMEOUT 900
    ENVIRONMENT "LKTRACK_BUILD=${PROJECT_BINARY_DIR};PYTHONDONTWRITEBYTECODE=1")
endfunction()

add_cli_test(usage)
add_cli_test(outputs)
add_cli_test(faults)
add_cli_test(devices slow)
add_cli_test(signals threads)
add_cli_test(batch threads)
add_cli_test(compare)
add_cli_test(exports)
add_cli_test(used_folders slow)
add_cli_test(other_programs slow)
add_cli_test(samples slow)
add_cli_test(rendered slow)
add_cli_test(trust slow)
add_cli_test(scripts slow)
add_cli_test(packages slow)
add_cli_test(building slow)
if(TARGET lktrack_api)
  add_dependencies(all_tests lktrack_track_file)
  add_cli_test(examples slow)
endif()
add_cli_test(readers readers)
