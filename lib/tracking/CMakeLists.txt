# Makes NAME.cpp, with a function NAME that returns the given files of cl/ as one OpenCL program. They come in
# the order of their dependencies.
function(embed_kernels name)
  list(TRANSFORM ARGN PREPEND "${PROJECT_SOURCE_DIR}/cl/" OUTPUT_VARIABLE files)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp")
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" "-DNAME=${name}" "-DFILES=${files}" "-DOUTPUT=${output}"
            -P "${CMAKE_CURRENT_SOURCE_DIR}/Embed.cmake"
    DEPENDS ${files} Embed.cmake
    COMMENT "Embedding the OpenCL kernels in ${name}"
    VERBATIM)
  set(embedded ${embedded} "${output}" PARENT_SCOPE)
endfunction()

set(embedded "")
embed_kernels(kernel_source layout.h thresholds.cl lanes.cl algebra.cl image.cl pyramid.cl lucas_kanade.cl
              reference.cl align.cl neighbours.cl shift.cl match.cl judge.cl update.cl corners.cl rank.cl refill.cl
              descriptor.cl report.cl)
embed_kernels(rig_source layout.h thresholds.cl lanes.cl algebra.cl image.cl lucas_kanade.cl reference.cl align.cl
              stereo.cl sphere.cl)
embed_kernels(pair_flow_source layout.h lanes.cl algebra.cl image.cl pyramid.cl pair_flow.cl)

lktrack_add_module(tracking
  SOURCES descriptor_pattern.cpp device.cpp footprint.cpp kernels.cpp letterbox.cpp limits.cpp options.cpp pinned_images.cpp
          plan.cpp pocl_cache.cpp program_cache.cpp seeds.cpp shot_splitter.cpp tone_change.cpp track_assembler.cpp
          describer.cpp epipolar_table.cpp tracker.cpp transition_finder.cpp pair_flow.cpp picture_view.cpp run_assembler.cpp ${embedded}
  PUBLIC lktrack_core
  PRIVATE OpenCL::OpenCL fmt::fmt)
