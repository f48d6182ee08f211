#pragma once

// Leaving tracks out of a solve, and adding trusted ones.

#include <map>

#include "io/track_spool.hpp"
#include "options/job_options.hpp"
#include "slam/odometry.hpp"

namespace lktrack::pipeline {

/// Ids are sorted.
struct Repair {
  /// Reads the list of dropped tracks, if there is one.
  explicit Repair(const options::RepairOptions& options);

  std::vector<std::int64_t> dropped;
  std::optional<double> drop_above;
  std::vector<std::int64_t> trusted;
};

/// Merges the visible rows of the file into the frames, and returns the ids that its tracks have there.
std::vector<std::int64_t> add_trusted_tracks(const std::filesystem::path& file,
                                             std::vector<FrameTracks>& frames,
                                             std::vector<std::string>& warnings);

/// Odometry that never sees the dropped tracks. With `drop_above` it solves twice, and the second result is
/// the one that naming the same tracks would give.
class RepairedOdometry {
 public:
  RepairedOdometry(Repair repair, const CameraSetup& setup, std::shared_ptr<solver::Solver> solver,
                   slam::Log log);

  void add(const FrameTracks& frame);
  Solution finish(const Telemetry* telemetry);

 private:
  void start();
  void feed(const FrameTracks& frame);
  void drop_worst(Solution& solution, double limit, const Telemetry* telemetry);
  void warn_of_idle_ids(Solution& solution) const;
  void warn_of_trusted_misfits(Solution& solution) const;

  Repair repair_;
  CameraSetup setup_;
  std::shared_ptr<solver::Solver> solver_;
  slam::Log log_;
  std::optional<slam::Odometry> odometry_;
  std::optional<io::TrackSpool> spool_;
  std::map<std::int64_t, TrackResidual> left_out_;
};

}  // namespace lktrack::pipeline
