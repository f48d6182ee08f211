#include "slam/inertial/joined_segments.hpp"

#include <algorithm>
#include <numeric>

#include "world/floor.hpp"
#include "world/placement.hpp"

namespace lktrack::slam::inertial {
namespace {

void renumber_segments(Solution& solution, const std::vector<int>& numbers) {
  for (FramePose& pose : solution.frames) {
    if (pose.solved) pose.segment = numbers[pose.segment];
  }
  for (SolvedLandmark& point : solution.landmarks) point.segment = numbers[point.segment];
  for (TrackResidual& row : solution.residuals) {
    if (row.role != TrackRole::unused) row.segment = numbers[row.segment];
  }
}

bool is_same_lens(const Camera& a, const Camera& b) {
  return std::abs(a.fx / b.fx - 1) < 0.03 && std::abs(a.distortion[0] - b.distortion[0]) < 0.02 &&
         (a.model == CameraModel::fisheye) == (b.model == CameraModel::fisheye);
}

/// A segment that has a unit of length.
struct Part {
  int segment = 0;
  double depth = 1;
  double travel = 0;
  std::optional<ScaleEstimate> scale{};  ///< If it is measured well enough.
};

class SegmentJoiner {
 public:
  SegmentJoiner(Solution& solution, const Chain& chain, const std::optional<MetricFit>& fit,
                const Options& options)
      : solution_(solution), chain_(chain), fit_(fit) {
    for (const int index : chain.segments) {
      const Segment& segment = solution.segments[index];
      if (segment.motion != Motion::free && !segment.is_metric) continue;
      const world::SegmentGeometry geometry(solution, index);
      Part& part = parts_.emplace_back(Part{index, geometry.typical_depth});
      for (std::size_t i = 1; i < geometry.poses.size(); ++i)
        part.travel += norm(geometry.poses[i].translation - geometry.poses[i - 1].translation);
      if (segment.is_metric) part.scale.emplace();
      if (!fit || !fit->scales.contains(index)) continue;
      const ScaleEstimate& scale = fit->scales.at(index);
      if (scale.metres > 0 && scale.sigma <= options.max_scale_sigma) part.scale = scale;
    }
  }

  bool join() {
    scale_parts();
    for (const Bridge& bridge : chain_.bridges) {
      if (bridge.joins) shift_segment(bridge);
    }
    for (const Bridge& bridge : chain_.bridges) fill_positions(bridge);
    merge();
    return reckons();
  }

 private:
  bool reckons() const { return is_metric_ && fit_; }
  Vec3d& centre(int frame) const { return solution_.frames[frame].world_from_camera.translation; }

  void doubt(int segment, std::string message) {
    Segment& doubted = solution_.segments[segment];
    doubted.verdict = std::max(doubted.verdict, Verdict::doubtful);
    doubted.reasons.push_back({"weak_bridge", std::move(message), doubted.first_frame, doubted.last_frame});
  }

  /// A part whose scale is not measured is taken to see things as far away as the reference does.
  void scale_parts() {
    if (parts_.empty()) return;
    const Part& reference =
        *std::ranges::max_element(parts_, {}, [](const Part& part) { return part.scale.has_value(); });
    const auto metres = [&](const Part& part) {
      return part.scale ? part.scale->metres
                        : reference.scale.value_or(ScaleEstimate()).metres * reference.depth / part.depth;
    };
    double measured = 0, guessed = 0;
    for (const Part& part : parts_) {
      (part.scale ? measured : guessed) += part.travel * metres(part);
      if (part.scale) scale_sigma_ = std::max(scale_sigma_, part.scale->sigma);
    }
    is_metric_ = reference.scale && measured >= 2 * guessed;
    for (const Part& part : parts_) {
      world::move_segment(solution_, part.segment,
                          {{}, {}, metres(part) / (is_metric_ ? 1 : metres(parts_[0]))});
      if (part.scale || &part == &reference) continue;
      doubt(part.segment,
            "the gyro ties the orientation across a loss, but nothing measures the scale of these frames, so "
            "it is guessed from the depth of the scene; solve the two sides apart with --start and --end");
      guesses_scale_ = true;
    }
  }

  /// Over the few solved frames that lead away from `frame` in this direction.
  Vec3d velocity(int frame, int direction) const {
    const FramePose& pose = solution_.frames[frame];
    int far = frame;
    for (int next = frame + direction; next >= 0 && next < std::ssize(solution_.frames); next += direction) {
      const FramePose& other = solution_.frames[next];
      if (!other.solved || other.is_carried || other.segment != pose.segment) break;
      far = next;
      if (std::abs(other.time - pose.time) > 0.09) break;
    }
    const double seconds = solution_.frames[far].time - pose.time;
    return seconds != 0 ? (centre(far) - centre(frame)) / seconds : Vec3d();
  }

  /// The way from the start of a bridge to a frame on it: by the accelerometer, or else with the velocity
  /// changing evenly from that at one end to that at the other.
  Vec3d way_to(const Bridge& bridge, int frame) const {
    if (is_metric_ && fit_) return fit_->centres.at(frame) - fit_->centres.at(bridge.before);
    const double start = solution_.frames[bridge.before].time, elapsed = solution_.frames[frame].time - start;
    const Vec3d first = velocity(bridge.before, -1), last = velocity(bridge.after, 1);
    return elapsed * (first + elapsed / (2 * (solution_.frames[bridge.after].time - start)) * (last - first));
  }

  void shift_segment(const Bridge& bridge) {
    const int segment = solution_.frames[bridge.after].segment;
    const Vec3d shift = centre(bridge.before) + way_to(bridge, bridge.after) - centre(bridge.after);
    world::move_segment(solution_, segment, {{}, shift, 1});
    if (!reckons() && !parts_.empty() && !guesses_scale_) {
      doubt(segment,
            "the gyro ties the orientation across a loss, but the way travelled meanwhile is guessed from "
            "the speed on both sides; solve the two sides apart with --start and --end");
    }
    if (!is_same_lens(solution_.segments[segment].calibration.camera,
                      solution_.segments[chain_.segments[0]].calibration.camera))
      doubt(segment,
            "the lens is estimated differently after a loss, and the segment holds only one; give --camera");
  }

  /// What the way misses of the far end is made up smoothly, so that the velocity has no jump.
  void fill_positions(const Bridge& bridge) {
    const FramePose &before = solution_.frames[bridge.before], &after = solution_.frames[bridge.after];
    const Vec3d whole = centre(bridge.after) - centre(bridge.before),
                missing = whole - way_to(bridge, bridge.after);
    const bool stays = before.motion != Motion::free && after.motion != Motion::free && norm(whole) == 0;
    for (int frame = bridge.before + 1; frame < bridge.after; ++frame) {
      FramePose& pose = solution_.frames[frame];
      const double share = (pose.time - before.time) / (after.time - before.time);
      pose.motion = stays ? Motion::rotation : Motion::free;
      centre(frame) = centre(bridge.before) +
                      (stays ? Vec3d() : way_to(bridge, frame) + share * share * (3 - 2 * share) * missing);
    }
  }

  void merge() {
    const auto size = [&](int index) { return solution_.segments[index].solved_frames; };
    Segment whole = solution_.segments[std::ranges::max(chain_.segments, {}, size)];
    whole.first_frame = solution_.segments[chain_.segments[0]].first_frame;
    whole.reasons.clear();
    whole.keyframes = 0;
    std::vector<int> numbers(solution_.segments.size());
    std::iota(numbers.begin(), numbers.end(), 0);
    for (const int index : chain_.segments) {
      Segment& part = solution_.segments[index];
      whole.last_frame = std::max(whole.last_frame, part.last_frame);
      whole.keyframes += part.keyframes;
      whole.verdict = std::max(whole.verdict, part.verdict);
      whole.median_parallax_deg =
          whole.median_parallax_deg > 0 ? whole.median_parallax_deg : part.median_parallax_deg;
      whole.reasons.insert(whole.reasons.end(), part.reasons.begin(), part.reasons.end());
      part.solved_frames = 0;
      numbers[index] = chain_.segments[0];
    }
    double squares = 0, inliers = 0;
    whole.solved_frames = 0;
    for (const FramePose& pose : solution_.frames) {
      if (!chain_.holds(pose)) continue;
      ++whole.solved_frames;
      whole.motion = std::max(whole.motion, pose.motion);
      squares += pose.inliers * pose.rmse * pose.rmse;
      inliers += pose.inliers;
    }
    whole.rmse = std::sqrt(squares / std::max(inliers, 1.0));
    whole.is_metric = is_metric_;
    if (is_metric_ && scale_sigma_ > 0) whole.scale_sigma = scale_sigma_;
    solution_.segments[chain_.segments[0]] = whole;
    renumber_segments(solution_, numbers);
  }

  Solution& solution_;
  const Chain& chain_;
  const std::optional<MetricFit>& fit_;
  std::vector<Part> parts_;
  bool is_metric_ = false, guesses_scale_ = false;
  double scale_sigma_ = 0;
};

}  // namespace

bool join_segments(Solution& solution, const Chain& chain, const std::optional<MetricFit>& fit,
                   const Options& options) {
  return SegmentJoiner(solution, chain, fit, options).join();
}

void drop_empty_segments(Solution& solution) {
  std::vector<int> numbers;
  numbers.reserve(solution.segments.size());
  for (int kept = 0; const Segment& segment : solution.segments)
    numbers.push_back(segment.solved_frames > 0 ? kept++ : 0);
  renumber_segments(solution, numbers);
  std::erase_if(solution.segments, [](const Segment& segment) { return segment.solved_frames == 0; });
}

}  // namespace lktrack::slam::inertial
