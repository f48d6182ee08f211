#pragma once

#include "slam/loop_closing/descriptor_index.hpp"
#include "slam/verification/track_fit.hpp"

namespace lktrack::slam {

/// All that two passes over the same frames can differ in.
struct Hypothesis {
  CameraSetup setup;
  Options options;
  std::vector<bool> excluded;  ///< By track, or empty.

  bool excludes(int track) const { return !excluded.empty() && excluded[track]; }
};

/// A reconstruction of one shot, with the hypothesis behind it.
class Candidate {
 public:
  Candidate(const Context& context, DescriptorIndex& descriptors, Hypothesis hypothesis,
            Reconstruction reconstruction);

  /// Solves the same frames again. `purpose` goes to the log.
  Candidate solve_again(Hypothesis other, std::string_view purpose) const;

  /// Takes over a better pass, and keeps the findings so far.
  void replace_by(Candidate better);

  const Context& context() const { return *context_; }
  const Hypothesis& hypothesis() const { return hypothesis_; }
  const Reconstruction& reconstruction() const { return reconstruction_; }
  Reconstruction& reconstruction() { return reconstruction_; }
  /// Measured when first asked for, which a clean shot never does.
  const TrackFits& fits() const;
  bool is_inlier(int track) const { return fits().at(track).is_inlier; }

  /// The map with the most frames, or null.
  const FinishedMap* main_map() const;
  /// The share of the shot's frames in that map.
  double main_share() const;
  /// The share of that map's observations that belong to outliers.
  double outlier_share() const;

 private:
  const Context* context_;
  DescriptorIndex* descriptors_;
  Hypothesis hypothesis_;
  Reconstruction reconstruction_;
  mutable std::optional<TrackFits> fits_;
};

/// How badly `a` fits the tracks that `counts` accepts, over how badly `b` does: under 1 if `a` is better.
/// The loss is robust, and a track without a pose costs as much as an outlier.
double cost_ratio(const Candidate& a, const Candidate& b, const std::function<bool(int track)>& counts);

}  // namespace lktrack::slam
