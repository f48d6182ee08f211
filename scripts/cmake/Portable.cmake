# The portable build: every program needs only the C and C++ runtimes and libOpenCL.so.1.
# The OpenCL loader stays dynamic, so that the machine's own finds the machine's drivers.

set(LKTRACK_DEPS "$ENV{LKTRACK_DEPS}" CACHE PATH "The prefix that scripts/portable-deps.sh filled")
if(NOT EXISTS "${LKTRACK_DEPS}/licences/geographiclib")
  message(FATAL_ERROR "LKTRACK_PORTABLE needs LKTRACK_DEPS to name a prefix built by scripts/portable-deps.sh. "
                      "scripts/package.sh does both.")
endif()
list(PREPEND CMAKE_PREFIX_PATH "${LKTRACK_DEPS}")

add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-ffunction-sections;-fdata-sections>")
# Hiding the archives' symbols keeps a driver that loads its own zlib from binding to ours.
add_link_options(LINKER:--gc-sections LINKER:--as-needed LINKER:--exclude-libs,ALL "-L${LKTRACK_DEPS}/lib")
set(CMAKE_SKIP_RPATH ON)

# Debian ships zlib as an archive too. Points every imported target at that instead of the shared library.
function(lktrack_prefer_system_archives)
  get_directory_property(targets IMPORTED_TARGETS)
  foreach(target ${targets})
    get_target_property(libraries ${target} INTERFACE_LINK_LIBRARIES)
    if(libraries)
      string(REPLACE "/libz.so" "/libz.a" libraries "${libraries}")
      list(TRANSFORM libraries REPLACE "^(\\$<LINK_ONLY:)?(-l)?z(>?)$" "\\1-l:libz.a\\3")
      set_target_properties(${target} PROPERTIES INTERFACE_LINK_LIBRARIES "${libraries}")
    endif()
  endforeach()
endfunction()
