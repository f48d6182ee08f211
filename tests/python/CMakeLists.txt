# These import the package from the build folder. Each file is one CTest entry.

find_program(LKTRACK_PYTEST pytest PATHS "${PROJECT_SOURCE_DIR}/build/venv/bin" NO_DEFAULT_PATH)
if(NOT TARGET lktrack_python OR NOT LKTRACK_PYTEST)
  return()
endif()
add_dependencies(all_tests lktrack lktrack_python)

file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file ${files})
  string(REGEX REPLACE ".*/test_(.*)\\.py" "python: \\1" name "${file}")
  add_test(NAME "${name}" COMMAND "${LKTRACK_PYTEST}" "${file}")
  set_tests_properties("${name}" PROPERTIES LABELS "python;slow" TIMEOUT 900
    ENVIRONMENT "LKTRACK_BUILD=${PROJECT_BINARY_DIR};PYTHONDONTWRITEBYTECODE=1")
endforeach()
