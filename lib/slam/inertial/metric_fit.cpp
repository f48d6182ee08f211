#include "slam/inertial/metric_fit.hpp"

#include <algorithm>
#include <utility>

#include "slam/inertial/sparse_fit.hpp"
#include "world/floor.hpp"

namespace lktrack::slam::inertial {
namespace {

/// The kinds of equation whose noise is estimated.
enum Noise : std::uint8_t { of_force, of_bias, of_picture };

struct Knot {
  int frame = 0;
  double time = 0;
  Mat3d world_from_body;
  std::optional<Preintegral> felt{};  ///< Since the knot before.
};

/// The solved motion between two knots of one segment.
struct SolvedStep {
  int from = 0, to = 0;
  int segment = 0;
  Vec3d shift;  ///< In the segment's unit, as is sigma.
  double sigma = 0;
  bool is_held = false;  ///< The solve has fixed the centre, so the shift has no noise to measure.
  int scale = -1;        ///< Which unknown scale it has, if any.
};

std::vector<Knot> choose_knots(const Solution& solution, const Chain& chain, const MountedImu& imu,
                               const Options& options) {
  std::vector<bool> is_needed(solution.frames.size());
  for (const Bridge& bridge : chain.bridges)
    std::fill(is_needed.begin() + bridge.before, is_needed.begin() + bridge.after + 1, true);
  std::vector<Knot> knots;
  for (int frame = 0; frame < std::ssize(solution.frames); ++frame) {
    const FramePose& pose = solution.frames[frame];
    if (!chain.holds(pose) || !imu.covers(pose.time, pose.time)) continue;
    if (!knots.empty() && !is_needed[frame] && pose.time - knots.back().time < options.knot_seconds) continue;
    Knot knot{frame, pose.time, to_matrix3(imu.stabiliser.world_from_body(pose))};
    if (!knots.empty() && pose.time - knots.back().time <= options.max_gap &&
        imu.covers(knots.back().time, pose.time))
      knot.felt = imu.preintegrate(from_matrix(knots.back().world_from_body), knots.back().time, pose.time);
    knots.push_back(knot);
  }
  return knots;
}

std::vector<SolvedStep> solved_steps(const Solution& solution, const std::vector<Knot>& knots,
                                     const std::map<int, double>& depths) {
  // A tripod's segment has no unit. It stays within this many metres from one knot to the next.
  constexpr double tripod_sigma = 0.005;
  std::vector<SolvedStep> steps;
  std::map<int, int> last_knot;
  for (int k = 0; k < std::ssize(knots); ++k) {
    const FramePose& to = solution.frames[knots[k].frame];
    if (to.is_carried) continue;
    const int earlier = std::exchange(last_knot.try_emplace(to.segment, k).first->second, k);
    if (earlier == k) continue;
    const FramePose& from = solution.frames[knots[earlier].frame];
    SolvedStep step{earlier, k, to.segment,
                    to.world_from_camera.translation - from.world_from_camera.translation};
    step.is_held = from.motion != Motion::free && to.motion != Motion::free && norm(step.shift) == 0;
    const double pixel = depths.at(to.segment) / to.focal;
    const double jitter = 5 * std::max(to.rmse, 0.05) / std::sqrt(std::min(from.inliers, to.inliers));
    step.sigma = step.is_held ? 0.3 * pixel : std::hypot(jitter * pixel, 0.005 * norm(step.shift));
    const Segment& segment = solution.segments[to.segment];
    if (segment.motion != Motion::free && !segment.is_metric) step.sigma = tripod_sigma;
    steps.push_back(step);
  }
  return steps;
}

class MetricProblem {
 public:
  MetricProblem(const Solution& solution, const Chain& chain, const MountedImu& imu,
                const ImuCalibration& calibration, const Options& options)
      : calibration_(calibration), options_(options), knots_(choose_knots(solution, chain, imu, options)) {
    for (const int segment : chain.segments)
      depths_[segment] = world::SegmentGeometry(solution, segment).typical_depth;
    steps_ = solved_steps(solution, knots_, depths_);
    for (const int index : chain.segments) {
      const Segment& segment = solution.segments[index];
      if (segment.motion != Motion::free || segment.is_metric) continue;
      for (SolvedStep& step : steps_) {
        if (step.segment == index) step.scale = static_cast<int>(scaled_segments_.size());
      }
      scaled_segments_.push_back(index);
    }
  }

  bool is_solvable() const {
    return steps_.size() >= 4 &&
           std::ranges::count_if(knots_, [](const Knot& knot) { return knot.felt.has_value(); }) >= 4;
  }

  void reverse_forces() {
    for (Knot& knot : knots_) {
      if (!knot.felt) continue;
      knot.felt->velocity = -knot.felt->velocity;
      knot.felt->moment = -knot.felt->moment;
    }
  }

  std::optional<MetricFit> solve() {
    constexpr int rounds = 12, plain_rounds = 2;
    gravity_ = {};
    for (const Knot& knot : knots_) gravity_ -= knot.felt.value_or(Preintegral()).velocity;
    scales_.clear();
    for (const int segment : scaled_segments_) scales_.push_back(3 / depths_[segment]);
    shifts_.clear();
    SparseFit fit({{1, 300}, {1, 10}, {0.3, 100}});
    for (int round = 0; round < rounds; ++round) {
      if (!iterate(fit)) return {};
      if (round >= plain_rounds && round + 1 < rounds) fit.learn_noise();
    }
    MetricFit result;
    result.up = -normalized(gravity_);
    result.up_sigma = options_.force_gain / 2;
    for (int axis = 0; axis < 3; ++axis) {
      result.up_sigma =
          std::hypot(result.up_sigma,
                     options_.force_sigma_factor * fit.sigma(gravity_column() + axis) / standard_gravity);
    }
    for (int k = 0; k < std::ssize(knots_); ++k) result.centres[knots_[k].frame] = centre(fit, k);
    for (int i = 0; i < std::ssize(scales_); ++i)
      result.scales[scaled_segments_[i]] = {scales_[i], fit.sigma(scale_column(i)) / std::abs(scales_[i])};
    widen_sigmas(fit, result);
    return result;
  }

 private:
  static int position_column(int knot) { return 9 * knot; }
  static int velocity_column(int knot) { return 9 * knot + 3; }
  static int bias_column(int knot) { return 9 * knot + 6; }
  int gravity_column() const { return 9 * static_cast<int>(knots_.size()); }
  int lever_column() const { return gravity_column() + 3; }
  int scale_column(int scale) const { return gravity_column() + 6 + scale; }

  Vec3d centre(const SparseFit& fit, int knot) const {
    return fit.vector(position_column(knot)) + knots_[knot].world_from_body * fit.vector(lever_column());
  }

  /// One step of Gauss and Newton.
  bool iterate(SparseFit& fit) {
    if (!(norm(gravity_) > 0)) return false;
    fit.begin(scale_column(static_cast<int>(scales_.size())));
    add_priors(fit);
    for (int k = 1; k < std::ssize(knots_); ++k) add_inertial_step(fit, k);
    for (std::size_t i = 0; i < steps_.size(); ++i) add_solved_step(fit, i);
    if (!fit.solve()) return false;
    gravity_ = fit.vector(gravity_column());
    for (int i = 0; i < std::ssize(scales_); ++i) scales_[i] = fit.value(scale_column(i));
    shifts_.clear();
    for (const SolvedStep& step : steps_) shifts_.push_back(centre(fit, step.to) - centre(fit, step.from));
    return true;
  }

  void add_priors(SparseFit& fit) const {
    constexpr double vague = 1e3, gravity_spread = 0.02;
    const Mat3d one = Mat3d::identity();
    const Vec3d down = normalized(gravity_);
    fit.add({{position_column(0), one}}, {}, 1e-3);
    for (int k = 0; k < std::ssize(knots_); ++k) {
      fit.add({{velocity_column(k), one}}, {}, vague * 10);
      if (!knots_[k].felt) fit.add({{position_column(k), one}}, {}, vague * 10);
    }
    fit.add({{bias_column(0), one}}, {}, options_.force_bias);
    fit.add({{gravity_column(), down * transpose(down)}}, standard_gravity * down, gravity_spread);
    const std::optional<SE3d>& mounting = calibration_.camera_from_imu;
    fit.add({{lever_column(), one}}, mounting ? -mounting->translation : Vec3d(),
            mounting ? 0.005 : options_.lever_arm);
    for (int i = 0; i < std::ssize(scales_); ++i) fit.add({{scale_column(i), Mat3d{1}}}, {}, vague * 10);
  }

  void add_inertial_step(SparseFit& fit, int k) const {
    const Mat3d one = Mat3d::identity();
    const double seconds = std::max(knots_[k].time - knots_[k - 1].time, 1e-4);
    // A solve's orientation drifts, which tilts gravity as a wandering bias would. So the default is a floor.
    const double walk =
        std::max(calibration_.force_walk.value_or(0), options_.force_walk) * std::sqrt(seconds);
    fit.add({{bias_column(k), one}, {bias_column(k - 1), -one}}, {}, walk, of_bias);
    const std::optional<Preintegral>& felt = knots_[k].felt;
    if (!felt) return;
    const double noise =
        std::max(calibration_.force_noise.value_or(options_.force_noise), options_.force_noise / 4);
    const double gained = norm(felt->velocity + seconds * standard_gravity * normalized(gravity_));
    const double sigma = std::hypot(noise * std::sqrt(seconds), options_.force_gain * gained);
    fit.add({{velocity_column(k), one},
             {velocity_column(k - 1), -one},
             {gravity_column(), -seconds * one},
             {bias_column(k - 1), felt->d_velocity_d_force}},
            felt->velocity, sigma, of_force);
    fit.add({{position_column(k), one},
             {position_column(k - 1), -one},
             {velocity_column(k), -seconds / 2 * one},
             {velocity_column(k - 1), -seconds / 2 * one}},
            felt->moment, std::max(sigma * seconds / std::sqrt(12), 1e-5), of_force);
  }

  /// Linearised about the last round's metric shift d₀ and scale s₀, with u = d₀/s₀: d − s·u = s₀·Δc − d₀.
  void add_solved_step(SparseFit& fit, std::size_t index) const {
    const SolvedStep& step = steps_[index];
    const Mat3d one = Mat3d::identity();
    Mat3d d_res_d_scale;
    Vec3d wanted = step.shift;
    double metres = 1;
    if (step.scale >= 0) {
      // Where the motion hides the scale it may come out as anything, so the weights keep to a possible
      // scene.
      const double scale = scales_[step.scale], depth = depths_.at(step.segment);
      metres = std::clamp(std::abs(scale) * depth, 0.05, 5000.0) / depth;
      const Vec3d unit_shift =
          shifts_.empty() || std::abs(scale) * depth < 0.05 ? step.shift : shifts_[index] / scale;
      d_res_d_scale.set_block(0, 0, -unit_shift);
      wanted = scale * (step.shift - unit_shift);
    }
    fit.add({{position_column(step.to), one},
             {position_column(step.from), -one},
             {lever_column(), knots_[step.to].world_from_body - knots_[step.from].world_from_body},
             {scale_column(step.scale), d_res_d_scale}},
            wanted, metres * step.sigma, step.is_held ? SparseFit::known_noise : of_picture);
  }

  /// A formal sigma knows nothing of a drifting solve or a bad calibration. So each segment is cut into
  /// stretches of equal travel, each gets a scale of its own, and the sigma grows until it explains how they
  /// differ.
  void widen_sigmas(SparseFit& fit, MetricFit& result) const {
    constexpr int stretches = 4;
    if (scales_.empty()) return;
    MetricProblem split = *this;
    std::vector<double> lengths(scales_.size(), 1e-12), travelled(scales_.size());
    for (const SolvedStep& step : steps_) {
      if (step.scale >= 0) lengths[step.scale] += norm(step.shift);
    }
    for (SolvedStep& step : split.steps_) {
      if (step.scale < 0) continue;
      const double share = (travelled[step.scale] += norm(step.shift)) / lengths[step.scale];
      step.scale = stretches * step.scale + std::min(static_cast<int>(stretches * share), stretches - 1);
    }
    split.scales_.clear();
    for (const double scale : scales_) split.scales_.insert(split.scales_.end(), stretches, scale);
    const bool is_solved = split.iterate(fit);
    for (int i = 0; i < std::ssize(scales_); ++i) {
      double squares = 0;
      for (int part = stretches * i; is_solved && part < stretches * (i + 1); ++part)
        squares += std::pow((split.scales_[part] - scales_[i]) / fit.sigma(scale_column(part)), 2);
      double& sigma = result.scales[scaled_segments_[i]].sigma;
      sigma = std::hypot(sigma * std::max(std::sqrt(squares / (stretches - 1)), options_.force_sigma_factor),
                         options_.force_gain / 2);
    }
  }

  const ImuCalibration& calibration_;
  const Options& options_;
  std::vector<Knot> knots_;
  std::map<int, double> depths_;  ///< By segment, in its unit.
  std::vector<SolvedStep> steps_;
  std::vector<int> scaled_segments_;
  // The last round's estimates.
  Vec3d gravity_;
  std::vector<double> scales_;
  std::vector<Vec3d> shifts_;
};

}  // namespace

std::optional<MetricFit> fit_metres(const Solution& solution, const Chain& chain, const MountedImu& imu,
                                    const ImuCalibration& calibration, const Options& options) {
  MetricProblem problem(solution, chain, imu, calibration, options);
  if (!problem.is_solvable()) return {};
  std::optional<MetricFit> fit = problem.solve();
  // Apple's accelerometers point down at rest, which mirrors the whole path.
  const auto is_mirrored = [](const auto& scale) {
    return scale.second.metres < 0 && scale.second.sigma < 0.15;
  };
  if (!fit || std::ranges::none_of(fit->scales, is_mirrored)) return fit;
  problem.reverse_forces();
  fit = problem.solve();
  if (fit) fit->is_reversed = true;
  return fit;
}

}  // namespace lktrack::slam::inertial
