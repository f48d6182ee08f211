# The portable build: every program needs only the C and C++ runtimes and libOpenCL.so.1.
# The OpenCL loader stays dynamic, so that the machine's own finds the machine's drivers.

set(LKTRACK_DEPS "$ENV{LKTRACK_DEPS}" CACHE PATH "The prefix that scripts/portable-deps.sh filled")
if(NOT EXISTS "${LKTRACK_DEPS}/licences/opencv")
  message(FATAL_ERROR "LKTRACK_PORTABLE needs LKTRACK_DEPS to name a prefix built by scripts/portable-deps.sh. "
                      "scripts/package.sh does both.")
endif()
list(PREPEND CMAKE_PREFIX_PATH "${LKTRACK_DEPS}")

add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-ffunction-sections;-fdata-sections>")
# Hiding the archives' symbols keeps a driver that loads its own zlib from binding to ours.
add_link_options(LINKER:--gc-sections LINKER:--as-needed LINKER:--exclude-libs,ALL "-L${LKTRACK_DEPS}/lib")
set(CMAKE_SKIP_RPATH ON)

# Debian ships these as archives too. Points every imported target at them instead of the shared libraries.
function(lktrack_prefer_system_archives)
  get_directory_property(targets IMPORTED_TARGETS)
  foreach(target ${targets})
    get_target_property(libraries ${target} INTERFACE_LINK_LIBRARIES)
    if(libraries)
      string(REGEX REPLACE "/lib(png|png16|jpeg|z)\\.so" "/lib\\1.a" libraries "${libraries}")
      list(TRANSFORM libraries REPLACE "^(\\$<LINK_ONLY:)?(-l)?z(>?)$" "\\1-l:libz.a\\3")
      set_target_properties(${target} PROPERTIES INTERFACE_LINK_LIBRARIES "${libraries}")
    endif()
  endforeach()
  find_library(yaml_archive libyaml-cpp.a REQUIRED)
  list(FILTER targets INCLUDE REGEX "yaml-cpp$")
  set_target_properties(${targets} PROPERTIES IMPORTED_LOCATION_NONE "${yaml_archive}"
                                              IMPORTED_LOCATION_RELEASE "${yaml_archive}")
endfunction()
