#pragma once

// A stretch of a finished map as a linear least-squares problem, with more unknowns than the map has.
//
// With the landmarks eliminated, any subset of the unknowns solves H·x = −g, and that lowers the weighted sum
// of squares by −gᵀ·x (Rao's score test). So one linearisation tells how much better each richer model of the
// camera would fit, and how far it would move the path. The sums are kept apart for several regions of the
// picture, so that the problem can also be solved without each (the jackknife).

#include <Eigen/Core>
#include <array>

#include "slam/verification/model_trials.hpp"

namespace lktrack::slam {

/// The unknowns that all keyframes share. X and Y run from −1 to 1 across the picture, and the last five are
/// the pixels by which a stretch moves x by X³, X⁵ and X·Y², and y by Y³ and X²·Y.
enum SharedTerm : int {
  focal_term,  ///< As a share of the focal length, like `aspect_term` and `zoom_term`.
  k1_term,
  k2_term,
  centre_x_term,
  centre_y_term,
  readout_term,
  aspect_term,
  first_stretch_term,
  shared_terms = first_stretch_term + 5
};

/// Each keyframe's unknowns: the solver's (ω, τ), its own focal length, and a shift of its picture in pixels.
enum FrameTerm : int { zoom_term = pose_size, shift_x_term, shift_y_term, frame_terms };

/// Which unknowns are free, as bits by SharedTerm and by FrameTerm.
struct Terms {
  FreeMask shared = 0;
  FreeMask own = 0;

  friend Terms operator|(const Terms& a, const Terms& b) { return {a.shared | b.shared, a.own | b.own}; }
};

class LinearModel {
 public:
  static constexpr int regions = 6;

  struct Fit {
    Eigen::VectorXd step;
    double variance = 0;  ///< Of the residuals that are left, for each degree of freedom.

    double shared(int term) const { return step[term]; }
    double own(int keyframe, int term) const { return step[shared_terms + keyframe * frame_terms + term]; }
  };

  /// `keyframes` are in the order of time.
  LinearModel(const Context& context, const Map& map, std::vector<int> keyframes);

  int keyframe_count() const { return static_cast<int>(keyframes_.size()); }
  bool has_enough_observations() const { return freedom_ > 2 * prior_.size(); }

  /// Frees the poses and `terms`.
  Fit fit(Terms terms) const { return solve(total_, terms); }
  Fit fit_without_region(Terms terms, int region) const;
  /// The step that goes with an error of one standard deviation in the focal length.
  Eigen::VectorXd focal_uncertainty(Terms terms) const;

  double path_length() const;
  PathChange path_change(const Eigen::VectorXd& step) const;

 private:
  /// Only the Hessian's lower triangle is filled.
  struct Sums {
    Eigen::MatrixXd hessian;
    Eigen::VectorXd gradient;
  };

  void add_landmark(const Landmark& point, const std::vector<int>& place_of_keyframe);
  std::vector<int> free_unknowns(Terms terms) const;
  Eigen::MatrixXd damped(const Eigen::MatrixXd& hessian, const std::vector<int>& free) const;
  Fit solve(const Sums& sums, Terms terms) const;

  const Map& map_;
  std::vector<int> keyframes_;
  std::array<Sums, regions> by_region_;
  Sums total_;
  Eigen::VectorXd prior_;     ///< The weight that holds each unknown near 0.
  double shortest_path_ = 0;  ///< Above 0 only where a rig fixes the scale.
  double noise_inflation_;
  double squares_ = 0;
  double freedom_ = 0;
};

}  // namespace lktrack::slam
