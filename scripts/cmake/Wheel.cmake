# What pip installs beside the Python files: the module, the program and the licences.

install(TARGETS lktrack_python LIBRARY DESTINATION lktrack)
install(TARGETS lktrack RUNTIME DESTINATION "${SKBUILD_SCRIPTS_DIR}")

set(licences "${SKBUILD_METADATA_DIR}/licenses/contained")
include(Licences)
file(GLOB nanobind_licence "${nanobind_DIR}/../../nanobind-*.dist-info/licenses/LICENSE")
install(FILES ${nanobind_licence} DESTINATION "${licences}" RENAME nanobind)
# nanobind's hash map has its licence only as the first comment of each header.
file(READ "${NB_DIR}/ext/robin_map/include/tsl/robin_map.h" header)
string(REGEX REPLACE "#ifndef.*" "" notice "${header}")
file(WRITE "${PROJECT_BINARY_DIR}/robin-map" "${notice}")
install(FILES "${PROJECT_BINARY_DIR}/robin-map" DESTINATION "${licences}")
install(FILES docs/licences.md DESTINATION "${licences}")

if(LKTRACK_PORTABLE)
  target_link_options(lktrack_python PRIVATE "LINKER:-Map=$<TARGET_FILE:lktrack_python>.map")
endif()
