#pragma once

#include <mutex>

#include "lktrack/job.hpp"
#include "pipeline/job.hpp"

namespace lktrack {
namespace api {

struct KeptTracks {
  /// A spool has one reading position. A callback of Result::write() may itself ask for the tracks.
  std::recursive_mutex mutex;
  io::TrackSpool spool;
};

/// The exception that is being handled, as the Error that users get.
Error current_error();

LivePose live_pose(const ProvisionalPose& pose);

}  // namespace api

struct Result::Impl {
  options::JobOptions options;
  pipeline::JobReport report;
  std::shared_ptr<api::KeptTracks> tracks;  ///< Null if they were not kept.
};

}  // namespace lktrack
