# In the order of their dependencies: together they are one OpenCL program.
set(kernels layout.h thresholds.cl lanes.cl algebra.cl image.cl pyramid.cl lucas_kanade.cl reference.cl align.cl
            neighbours.cl shift.cl match.cl judge.cl update.cl corners.cl rank.cl refill.cl descriptor.cl report.cl)
list(TRANSFORM kernels PREPEND "${PROJECT_SOURCE_DIR}/cl/")
set(embedded "${CMAKE_CURRENT_BINARY_DIR}/kernel_source.cpp")
add_custom_command(
  OUTPUT "${embedded}"
  COMMAND "${CMAKE_COMMAND}" "-DFILES=${kernels}" "-DOUTPUT=${embedded}" -P "${CMAKE_CURRENT_SOURCE_DIR}/Embed.cmake"
  DEPENDS ${kernels} Embed.cmake
  COMMENT "Embedding the OpenCL kernels"
  VERBATIM)

lktrack_add_module(tracking
  SOURCES descriptor_pattern.cpp device.cpp footprint.cpp kernels.cpp letterbox.cpp limits.cpp options.cpp pinned_images.cpp
          plan.cpp pocl_cache.cpp program_cache.cpp seeds.cpp shot_splitter.cpp tone_change.cpp track_assembler.cpp
          describer.cpp tracker.cpp transition_finder.cpp "${embedded}"
  PUBLIC lktrack_core
  PRIVATE OpenCL::OpenCL fmt::fmt)
