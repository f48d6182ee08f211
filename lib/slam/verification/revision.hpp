#pragma once

// The first pass takes all tracks and the plainest camera, and runs while the clip is still being read. A
// clean shot needs no more. A shot that shows signs of trouble is solved again under other hypotheses.

#include "slam/loop_closing/descriptor_index.hpp"
#include "slam/reconstruction.hpp"

namespace lktrack::slam {

/// The first pass holds a given calibration fixed, so that refining cannot spoil one that is right.
inline CameraSetup first_pass_setup(CameraSetup setup) {
  setup.refine = false;
  return setup;
}

/// Splits the first pass at each cut that no map spans, and returns the best reconstruction of each shot.
std::vector<Reconstruction> revise(const Context& context, DescriptorIndex& descriptors,
                                   Reconstruction first_pass);

}  // namespace lktrack::slam
