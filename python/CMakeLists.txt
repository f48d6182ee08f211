# The Python package. pip builds it through scikit-build-core, which sets SKBUILD. An ordinary build puts it
# in python/ of the build folder, which serves as PYTHONPATH.

if(SKBUILD)
  set(need REQUIRED)
elseif(NOT LKTRACK_PYTHON OR LKTRACK_PORTABLE OR LKTRACK_SANITIZE OR CMAKE_BUILD_TYPE STREQUAL "Debug")
  return()
else()
  set(need QUIET)
  set(python_module_is_wanted ON PARENT_SCOPE)
  if(NOT Python_EXECUTABLE AND EXISTS "${PROJECT_SOURCE_DIR}/build/venv/bin/python")
    set(Python_EXECUTABLE "${PROJECT_SOURCE_DIR}/build/venv/bin/python")
  endif()
endif()

find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module)
if(Python_FOUND)
  find_package(nanobind 3 CONFIG ${need} HINTS "${Python_SITELIB}/nanobind/cmake")
elseif(SKBUILD)
  lktrack_refuse_missing("Python's headers (python3-dev)")
endif()
if(NOT nanobind_FOUND)
  message(STATUS "The Python module needs build/venv, which scripts/test.sh makes")
  return()
endif()

nanobind_add_module(lktrack_python NB_DOMAIN lktrack NB_SUPPRESS_WARNINGS NOMINSIZE PROTECT_STACK
                    job_module.cpp module.cpp optical_flow_module.cpp result_module.cpp rows.cpp stream_module.cpp
                    table.cpp watch.cpp)
target_link_libraries(lktrack_python PRIVATE lktrack_api_objects opencv_core opencv_imgproc)
target_compile_options(lktrack_python PRIVATE -O1)
# Only the entry point is visible, so that another package's FFmpeg or OpenCV cannot bind to ours.
target_link_options(lktrack_python PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map"
                                           LINKER:--exclude-libs,ALL LINKER:--as-needed)
set(package "${CMAKE_CURRENT_BINARY_DIR}/lktrack")
set_target_properties(lktrack_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY "${package}")

# nanobind's own sources are not held to our warnings, and compile fastest as its one combined file.
get_directory_property(runtime BUILDSYSTEM_TARGETS)
list(FILTER runtime INCLUDE REGEX "^nanobind")
set_target_properties(${runtime} PROPERTIES SOURCES "${NB_DIR}/src/nb_combined.cpp" UNITY_BUILD OFF
                                            EXPORT_COMPILE_COMMANDS OFF)
target_compile_options(${runtime} PRIVATE -w -O1)

# Links, so that a change to a Python file needs no build.
file(MAKE_DIRECTORY "${package}")
file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/lktrack" lktrack/*)
list(REMOVE_ITEM sources __pycache__)
foreach(name ${sources})
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/lktrack/${name}" "${package}/${name}" SYMBOLIC)
endforeach()
