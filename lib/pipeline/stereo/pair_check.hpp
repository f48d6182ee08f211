#pragma once

#include "pipeline/job.hpp"
#include "pipeline/stereo/clip_lag.hpp"

namespace lktrack::pipeline {

/// Watches the matches between the pictures of a stereo pair for what would give a wrong scale: swapped
/// sides, clips that are not synchronised, and a calibration that is not theirs.
class PairCheck {
 public:
  PairCheck(const JobOptions& job, const Camera& left, const RigCamera& right);

  void add(const Frame& frame);
  /// These two throw InputError once a fault is clear.
  void add(const FrameTracks& frame);
  void close();

  /// Adds lesser faults to the report, once that has its solution.
  void add_doubts(JobReport& report) const;

 private:
  /// A match's distance from its epipolar line, and how much a frame of the left track's motion changes it.
  struct Miss {
    float distance = 0;
    float change = 0;
  };

  void sample(const std::vector<Observation>& next);
  void refuse_clear_faults() const;
  std::optional<double> lead_from_misses() const;
  bool has_many_poor_frames() const;
  std::string lead_in_words(double frames) const;

  std::string left_name_, right_name_;
  Camera left_;
  RigCamera right_;
  ClipLag lag_;
  std::vector<Observation> previous_;
  FrameTracks current_;  ///< It is sampled once the next frame shows how its tracks move.
  std::vector<Miss> misses_;
  std::vector<std::int64_t> poor_frames_;  ///< In which few matches fit.
  std::int64_t frames_ = 0, swapped_frames_ = 0, next_check_ = 256;
  double tracks_ = 0, fitting_ = 0;  ///< Of all frames: the tracks, and the matches that fit.
};

}  // namespace lktrack::pipeline
