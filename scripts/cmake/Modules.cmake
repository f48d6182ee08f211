# One library for each folder under lib/, and one test program for each folder under tests/.

# lktrack_add_module(NAME SOURCES ... PUBLIC ... PRIVATE ...) defines the library lktrack_NAME.
function(lktrack_add_module name)
  cmake_parse_arguments(arg "" "" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
  add_library(lktrack_${name} STATIC ${arg_SOURCES})
  target_include_directories(lktrack_${name} PUBLIC "${PROJECT_SOURCE_DIR}/lib")
  target_link_libraries(lktrack_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

# lktrack_add_tests(NAME SOURCES ... LINK ...) defines test_NAME, with one CTest entry a test case,
# labelled NAME. Sanitizer and Debug builds leave out the cases tagged [slow].
function(lktrack_add_tests name)
  cmake_parse_arguments(arg "" "" "SOURCES;LINK" ${ARGN})
  add_executable(test_${name} ${arg_SOURCES})
  target_link_libraries(test_${name} PRIVATE test_support ${arg_LINK})
  add_dependencies(all_tests test_${name})
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
  if(LKTRACK_SANITIZE OR CMAKE_BUILD_TYPE STREQUAL "Debug")
    set(selection TEST_SPEC "~[slow]~[.]")
  endif()
  # Without SKIP_IS_FAILURE, Catch2 3.7 replaces the exit code of tests/support/skip.hpp by its own.
  catch_discover_tests(test_${name} SKIP_IS_FAILURE ${selection} TEST_PREFIX "${name}: "
                       WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
                       PROPERTIES SKIP_RETURN_CODE 77 LABELS ${name} TIMEOUT 900)
endfunction()
