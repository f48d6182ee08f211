# released/ is frozen: it holds what version 0.1.0 wrote, and that version's header and example.

# Each program is built against the released header, which shows that an old binary still works with the
# library, and against the present one, which shows that old source still compiles.
if(TARGET lktrack_api)
  foreach(source released/api/example.cpp layout.cpp)
    cmake_path(GET source STEM name)
    foreach(header released present)
      add_executable(${name}_${header} ${source})
      target_link_libraries(${name}_${header} PRIVATE lktrack::lktrack)
      set_target_properties(${name}_${header} PROPERTIES CXX_STANDARD 17)
      add_dependencies(all_tests ${name}_${header})
    endforeach()
    target_include_directories(${name}_released BEFORE PRIVATE released/api)
  endforeach()
endif()

# tests/cli has found pytest.
if(LKTRACK_PYTEST)
  add_test(NAME "compatibility: program" COMMAND "${LKTRACK_PYTEST}" "${CMAKE_CURRENT_SOURCE_DIR}/test_program.py")
  set(names "compatibility: program")
  if(TARGET lktrack_api)
    add_test(NAME "compatibility: library" COMMAND "${LKTRACK_PYTEST}" "${CMAKE_CURRENT_SOURCE_DIR}/test_library.py")
    list(APPEND names "compatibility: library")
  endif()
  set_tests_properties(${names} PROPERTIES LABELS "compatibility;slow" TIMEOUT 900
    ENVIRONMENT "LKTRACK_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli;PYTHONDONTWRITEBYTECODE=1")
endif()
