#include "stabilize/steady_path.hpp"

#include <algorithm>

#include "math/statistics.hpp"
#include "stabilize/bounded_smoothing.hpp"

namespace lktrack::stabilize {
namespace {

// The shares of the largest crop that a frame's own enlargement, and its rolling shutter, may take. They
// leave room, so that no correction at all is always within the bounds.
constexpr double zoom_share = 0.2, shutter_share = 0.5;

/// The largest value from 0 to 1 that passes, given that 0 does.
template <class Test>
double largest_passing(const Test& passes) {
  if (passes(1.0)) return 1;
  double low = 0, high = 1;
  for (int round = 0; round < 16; ++round) (passes((low + high) / 2) ? low : high) = (low + high) / 2;
  return low;
}

/// The steady picture's border at one crop.
class Border {
 public:
  Border(const Shot& shot, double kept, int points_a_side) : shot_(shot), points_a_side_(points_a_side) {
    for (const Vec2d& pixel : border_pixels(shot.lens, points_a_side))
      rays_.push_back(shot.steady_ray(pixel, kept));
  }

  int size() const { return static_cast<int>(rays_.size()); }

  /// How far a point lies beyond the source's outermost pixel centres on its own side.
  double overhang(const SourceView& view, int point) const {
    const Vec2d pixel = view.pixel_of(rays_[point]);
    const std::array beyond = {-pixel[1], pixel[0] - (shot_.lens.width - 1),
                               pixel[1] - (shot_.lens.height - 1), -pixel[0]};
    return beyond.at(point / points_a_side_);
  }

  bool fits(const Move& correction, const Move& sweep) const {
    constexpr double tolerance = 0.25;  // A pixel reaches 0.5 past its centre.
    const SourceView view(shot_, correction, sweep);
    for (int point = 0; point < size(); ++point) {
      if (!(overhang(view, point) <= tolerance)) return false;
    }
    return true;
  }

 private:
  const Shot& shot_;
  int points_a_side_;
  std::vector<Vec3d> rays_;
};

class Planner {
 public:
  Planner(Shot& shot, const Options& options) : shot_(shot), frames_(shot.frames), options_(options) {
    const double radius = std::hypot(shot.lens.width, shot.lens.height) / std::sqrt(12.0);
    const double focal = shot.lens.fx;
    pixels_ = {focal, focal, radius, focal, focal, radius};
    std::vector<double> gaps;
    for (std::size_t i = 1; i < frames_.size(); ++i) {
      if (frames_[i].time > frames_[i - 1].time) gaps.push_back(frames_[i].time - frames_[i - 1].time);
    }
    period_ = median(std::move(gaps), 1.0 / 30);
  }

  void plan() {
    limit_sweeps();
    // Each round linearises the steps and the border about the corrections of the round before.
    const bool has_room = options_.max_crop * std::min(shot_.lens.width, shot_.lens.height) >= 1;
    for (int round = 0; round < 4 && has_room && frames_.size() > 1; ++round) {
      const std::vector<Vec6d> solved =
          smooth_within_bounds(static_cast<int>(frames_.size()), terms(), bounds());
      for (std::size_t i = 0; i < frames_.size(); ++i) {
        for (int axis = 0; axis < 6; ++axis) frames_[i].correction[axis] = solved[i][axis] / pixels_[axis];
      }
    }
    choose_crop();
  }

 private:
  static constexpr int coarse = 5, fine = 17;  // Points on each side of the border.

  Vec6d in_pixels(Move move) const {
    for (int axis = 0; axis < 6; ++axis) move[axis] *= pixels_[axis];
    return move;
  }

  /// The least share of the view that may be shown, if the most enlarged frame is to keep to the largest
  /// crop.
  double least_kept() const {
    double zoom = 0;
    for (const FrameMotion& frame : frames_) zoom = std::max(zoom, frame.correction[zoom_axis]);
    return std::min(1.0, (1 - options_.max_crop) * (1 + zoom));
  }

  void limit_sweeps() {
    const Border border(shot_, 1 - shutter_share * options_.max_crop, fine);
    for (FrameMotion& frame : frames_)
      frame.sweep *= largest_passing([&](double share) { return border.fits({}, share * frame.sweep); });
  }

  /// The steady camera's step into a frame is about this + xᵢ − xᵢ₋₁, and exactly so at the present x.
  Vec6d step_offset(std::size_t i) const {
    const Move &before = frames_[i - 1].correction, &now = frames_[i].correction;
    const Mat3d steady = reversed(homography_of(before)) * frames_[i].previous_from_this * homography_of(now);
    return in_pixels(move_of(steady) - now + before);
  }

  /// In periods. Some clips repeat a time.
  double gap_before(std::size_t i) const {
    return std::max((frames_[i].time - frames_[i - 1].time) / period_, 0.1);
  }

  /// Accelerations weighted by τ² pass a sway of frequency ω by the factor 1/(1 + (ωτ)⁴). With τ half of
  /// `smooth`, that is about what a bell-shaped average over `smooth` on either side passes.
  std::vector<SmoothingTerm> terms() const {
    constexpr double most_stiffness = 1e6, lock_weight = 1e4;  // Their squares must leave digits in a double.
    const double stiffness = std::min(std::pow(options_.smooth / 2 / period_, 2), most_stiffness);
    const double weight =
        options_.lock ? std::min(lock_weight * options_.smooth / 2 / period_, most_stiffness) : stiffness;
    std::vector<SmoothingTerm> all;
    Vec6d velocity_before;
    for (std::size_t i = 1; i < frames_.size(); ++i) {
      // Where the camera's step is unknown, it is taken to be smooth already.
      const bool is_known = frames_[i].basis != Basis::none;
      const double gap = gap_before(i);
      const Vec6d velocity = is_known ? step_offset(i) / gap : Vec6d();
      const int frame = static_cast<int>(i);
      if (options_.lock) {
        const double scale = lock_weight * std::sqrt(gap);
        all.push_back({frame - 1, {-scale / gap, scale / gap, 0}, scale * velocity});
      }
      if (i > 1) {
        const double earlier = gap_before(i - 1), scale = weight / std::sqrt((earlier + gap) / 2);
        const bool are_known = is_known && frames_[i - 1].basis != Basis::none;
        all.push_back({frame - 2,
                       {scale / earlier, -scale / earlier - scale / gap, scale / gap},
                       are_known ? scale * (velocity - velocity_before) : Vec6d()});
      }
      velocity_before = velocity;
    }
    return all;
  }

  std::vector<Bound> bounds() const {
    const Border border(shot_, least_kept(), coarse);
    const double most_zoom = zoom_share * options_.max_crop * pixels_[zoom_axis];
    std::vector<Bound> all;
    all.reserve(frames_.size() * (border.size() + 2));
    for (int i = 0; i < std::ssize(frames_); ++i) {
      const FrameMotion& frame = frames_[i];
      const SourceView view(shot_, frame);
      const std::size_t first = all.size();
      for (int point = 0; point < border.size(); ++point)
        all.push_back({i, {}, -border.overhang(view, point)});
      // The zoom is left out of the slopes, or the path would avoid the border by a crop that nobody allowed.
      for (int axis = 0; axis < zoom_axis; ++axis) {
        constexpr double nudge = 0.01;
        Move nudged = frame.correction;
        nudged[axis] += nudge / pixels_[axis];
        const SourceView nudged_view(shot_, nudged, frame.sweep);
        for (int point = 0; point < border.size(); ++point) {
          Bound& bound = all[first + point];
          bound.normal[axis] = (border.overhang(nudged_view, point) + bound.limit) / nudge;
        }
      }
      for (std::size_t k = first; k < all.size(); ++k)
        all[k].limit += dot(all[k].normal, in_pixels(frame.correction));
      for (const double sign : {-1.0, 1.0}) all.push_back({i, {0, 0, 0, 0, 0, sign}, most_zoom});
    }
    return all;
  }

  /// The bounds were linear and sampled, so this is what rules out a border.
  void choose_crop() {
    const double least = least_kept();
    const Border tightest(shot_, least, fine);
    for (FrameMotion& frame : frames_) {
      const double share =
          largest_passing([&](double part) { return tightest.fits(part * frame.correction, frame.sweep); });
      frame.correction = share > 0 ? share * frame.correction : Move();
    }
    const double spare = largest_passing([&](double share) {
      const Border border(shot_, least + share * (1 - least), fine);
      return std::ranges::all_of(
          frames_, [&](const FrameMotion& frame) { return border.fits(frame.correction, frame.sweep); });
    });
    shot_.kept = least + spare * (1 - least);
    shot_.is_limited =
        (shot_.kept - least) * std::min(shot_.lens.width, shot_.lens.height) < 1 ||
        std::ranges::any_of(frames_, [&](const FrameMotion& frame) {
          return std::abs(frame.correction[zoom_axis]) > 0.999 * zoom_share * options_.max_crop;
        });
  }

  Shot& shot_;
  std::vector<FrameMotion>& frames_;
  const Options& options_;
  Vec6d pixels_;  ///< How far one unit of each part of a Move carries a typical pixel.
  double period_ = 0;
};

}  // namespace

void plan_steady_path(Shot& shot, const Options& options) {
  Planner(shot, options).plan();
}

}  // namespace lktrack::stabilize
