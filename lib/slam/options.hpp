#pragma once

// The thresholds of all stages, and what each stage counts. One set of defaults serves every clip.

#include <string>
#include <vector>

#include "slam/calibration/options.hpp"
#include "slam/finalize/options.hpp"
#include "slam/frontend/options.hpp"
#include "slam/initialization/options.hpp"
#include "slam/loop_closing/options.hpp"
#include "slam/mapping/options.hpp"
#include "slam/stereo/options.hpp"
#include "slam/verification/options.hpp"

namespace lktrack::slam {

struct Options {
  InitializationOptions initialization;
  FrontendOptions frontend;
  MappingOptions mapping;
  LoopClosingOptions loop_closing;
  CalibrationOptions calibration;
  FinalizeOptions finalize;
  VerificationOptions verification;
  StereoOptions stereo;
};

struct Stats {
  InitializationStats initialization;
  FrontendStats frontend;
  MappingStats mapping;
  LoopClosingStats loop_closing;
  CalibrationStats calibration;
  FinalizeStats finalize;
  VerificationStats verification;
};

/// One line for each stage.
std::vector<std::string> describe(const Stats& stats);

}  // namespace lktrack::slam
