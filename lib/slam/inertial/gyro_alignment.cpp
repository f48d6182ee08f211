#include "slam/inertial/gyro_alignment.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "math/statistics.hpp"
#include "world/procrustes.hpp"

namespace lktrack::slam::inertial {
namespace {

/// The mean rate of the camera's body between two solved frames.
struct SolvedRate {
  double start = 0, end = 0;
  Vec3d rate;
  int segment = 0;
  double weight = 1;
};

constexpr std::size_t fewest_rates = 8;

std::vector<SolvedRate> solved_rates(const Solution& solution, const Stabiliser& stabiliser,
                                     const Options& options) {
  std::vector<SolvedRate> rates;
  const FramePose* from = nullptr;
  for (const FramePose& to : solution.frames) {
    if (!to.solved) continue;
    if (from != nullptr && from->segment == to.segment) {
      const double seconds = to.time - from->time;
      if (seconds < options.rate_seconds) continue;
      const Quaterniond turn = conjugate(stabiliser.world_from_body(*from)) * stabiliser.world_from_body(to);
      if (seconds < 0.51)
        rates.push_back({from->time, to.time, to_rotation_vector(turn) / seconds, to.segment});
    }
    from = &to;
  }
  return rates;
}

/// Both sensors' rates at one shift of the clocks, where the log has them.
struct RateMatch {
  double shift = 0;
  std::size_t count = 0;
  world::Procrustes sums{};  ///< From the gyro to the camera.
  Mat3d body_from_log{};
  bool is_mirrored = false;

  double correlation() const { return sums.correlation(body_from_log); }
  double misfit() const { return count < fewest_rates ? 1 : 1 - correlation() * correlation(); }
  Vec3d bias() const { return sums.from_mean() - transpose(body_from_log) * sums.to_mean(); }
  /// The mean square of the error, and of the solved rates' variation.
  double error() const { return sums.squares(body_from_log) / sums.weight(); }
  double variation() const { return sums.to_squares() / sums.weight(); }
};

class RateMatcher {
 public:
  RateMatcher(std::vector<SolvedRate> rates, const ImuSignal& signal)
      : rates_(std::move(rates)), signal_(&signal) {}

  const std::vector<SolvedRate>& rates() const { return rates_; }
  RateMatcher sampled(std::size_t count) const { return {evenly_sampled(rates_, count), *signal_}; }

  RateMatch at(double shift) const {
    RateMatch match{shift};
    for (const SolvedRate& solved : rates_) {
      if (!signal_->covers(solved.start + shift, solved.end + shift)) continue;
      match.sums.add(signal_->mean(solved.start + shift, solved.end + shift).rate, solved.rate,
                     solved.weight);
      ++match.count;
    }
    if (match.count == 0) return match;
    // Only turns about all three axes tell a mirror from a rotation.
    const Mat3d rotation = match.sums.best(false), mirror = match.sums.best(true);
    match.body_from_log = mirror;
    const double mirrored_misfit = match.misfit();
    match.body_from_log = rotation;
    match.is_mirrored = mirrored_misfit < 0.5 * match.misfit();
    if (match.is_mirrored) match.body_from_log = mirror;
    return match;
  }

  /// Nothing where the log has no samples.
  std::optional<double> miss(const RateMatch& match, const SolvedRate& solved) const {
    const double start = solved.start + match.shift, end = solved.end + match.shift;
    if (!signal_->covers(start, end)) return {};
    return norm(match.body_from_log * (signal_->mean(start, end).rate - match.bias()) - solved.rate);
  }

  /// Cauchy's weights, so that a few wrong poses do not count.
  void reweigh(const RateMatch& match) {
    std::vector<double> misses;
    for (const SolvedRate& solved : rates_) {
      if (const std::optional<double> error = miss(match, solved)) misses.push_back(*error);
    }
    const double scale = 3 * std::max({median(misses), 0.05 * std::sqrt(match.variation()), 1e-6});
    for (SolvedRate& solved : rates_)
      solved.weight = 1 / (1 + std::pow(miss(match, solved).value_or(0) / scale, 2));
  }

 private:
  std::vector<SolvedRate> rates_;
  const ImuSignal* signal_;
};

struct ShiftScan {
  double shift = 0;
  bool is_unique = true;  ///< No other valley is nearly as deep.
};

/// Only shifts at which the log covers `share` of the rates count.
std::optional<ShiftScan> scan_shifts(const RateMatcher& matcher, double first, double last, double step,
                                     double share) {
  if (!(first <= last)) return {};
  std::vector<double> misfits(static_cast<std::size_t>((last - first) / step) + 1);
  for (std::size_t i = 0; i < misfits.size(); ++i) {
    const RateMatch match = matcher.at(first + static_cast<double>(i) * step);
    misfits[i] = static_cast<double>(match.count) < share * static_cast<double>(matcher.rates().size())
                     ? 1
                     : match.misfit();
  }
  const auto best = std::ranges::min_element(misfits) - misfits.begin();
  if (misfits[best] >= 1) return {};
  // The best valley ends where the misfit has doubled.
  const auto is_deep = [&](double misfit) { return misfit < 2 * misfits[best] + 1e-9; };
  const auto valley = std::find_if_not(misfits.begin() + best, misfits.end(), is_deep) -
                      std::find_if_not(misfits.rend() - best, misfits.rend(), is_deep).base();
  return ShiftScan{first + static_cast<double>(best) * step,
                   std::ranges::count_if(misfits, is_deep) == valley};
}

class GyroAligner {
 public:
  GyroAligner(const Solution& solution, const ImuLog& log, const ImuSignal& signal,
              const Stabiliser& stabiliser, const Options& options)
      : log_(log),
        signal_(signal),
        stabiliser_(stabiliser),
        options_(options),
        segments_(solution.segments.size()),
        unweighted_(solved_rates(solution, stabiliser, options), signal),
        matcher_(unweighted_),
        clock_(LogClock::between(signal.first_time(), signal.last_time(), solution.frames.front().time,
                                 solution.frames.back().time)) {
    clock_.offset = log.calibration.offset.value_or(0);
    if (log.calibration.offset) clock_.source = Provenance::given;
  }

  /// How little the gyro explains at best, from 0 to 1.
  double search() {
    if (matcher_.rates().size() < fewest_rates) return 1;
    const double near = options_.near_offset, nominal = clock_.shift();
    const std::optional<ShiftScan> nearby =
        scan_shifts(matcher_.sampled(600), nominal - near, nominal + near, 0.005, 0.2);
    if (nearby) settle(nearby->shift);
    // On another clock, the log may have begun at any time.
    const bool is_sure = is_found_ && (clock_.epoch == 0 || log_.calibration.offset) && best_.misfit() < 0.02;
    if (!is_sure) search_whole_log();
    return best_.misfit();
  }

  std::optional<GyroAlignment> conclude(std::vector<std::string>& warnings) {
    if (const double gain = std::sqrt(best_.sums.from_squares() / std::max(best_.sums.to_squares(), 1e-30));
        best_.correlation() > 0.9 && std::abs(gain / to_degrees(1) - 1) < 0.3)
      throw RatesInDegrees();
    ImuFit fit;
    RateMatch match = is_found_ ? choose_clock(warnings) : matcher_.at(clock_.shift());
    if (!(is_found_ ? choose_mounting(match, fit, warnings) : trust_calibration(match, fit))) {
      warnings.push_back(fmt::format("--imu is not used, because {}", obstacle()));
      return {};
    }
    const MountedImu imu{&signal_, stabiliser_, match.shift, match.body_from_log, match.bias()};
    RateMatch plain = unweighted_.at(match.shift);
    plain.body_from_log = match.body_from_log;
    fit.clock = clock_;
    fit.is_mirrored = match.is_mirrored;
    fit.camera_from_imu = from_matrix((match.is_mirrored ? -1.0 : 1.0) * match.body_from_log);
    fit.undoes_stabiliser = stabiliser_.is_active();
    fit.gyro_bias = imu.gyro_bias;
    fit.correlation = plain.correlation();
    fit.rate_rmse_deg = to_degrees(std::sqrt(plain.error()));
    return GyroAlignment{imu, fit, agreeing_segments(match)};
  }

 private:
  void search_whole_log() {
    constexpr double least_overlap = 0.7, longest_log = 4 * 3600;
    const double start = matcher_.rates().front().start, end = matcher_.rates().back().end;
    const double slack = (1 - least_overlap) * (end - start), first = signal_.first_time() - start - slack;
    const std::optional<ShiftScan> scan =
        scan_shifts(unweighted_.sampled(200), first,
                    std::min(signal_.last_time() - end + slack, first + longest_log), 0.015, least_overlap);
    if (scan && scan->is_unique) settle(scan->shift);
    // A rhythm fits in many places, and then only a shared clock says which is meant.
    is_ambiguous_ = scan && !scan->is_unique && clock_.epoch != 0 && !log_.calibration.offset && is_found_ &&
                    std::abs(scan->shift - best_.shift) > options_.near_offset;
    is_found_ &= !is_ambiguous_;
  }

  /// Refines a shift, and keeps it if it is the best so far.
  void settle(double shift) {
    RateMatcher matcher = unweighted_;
    for (const double reach : {0.02, 0.005, 0.001}) {
      matcher.reweigh(matcher.at(shift));
      shift =
          scan_shifts(matcher, shift - reach, shift + reach, reach / 10, 0).value_or(ShiftScan{shift}).shift;
    }
    const RateMatch match = matcher.at(shift);
    if (match.misfit() >= (is_found_ ? 0.5 : 1) * best_.misfit()) return;
    best_ = match;
    matcher_ = matcher;
    is_found_ = match.error() < std::pow(options_.max_unexplained, 2) * match.variation() &&
                norm(match.bias()) < options_.max_gyro_bias;
  }

  /// One standard deviation of a rate about one axis.
  double rate_sigma(const RateMatch& match) const {
    return options_.gyro_sigma_factor * std::sqrt(match.error() / 3);
  }

  RateMatch choose_clock(std::vector<std::string>& warnings) {
    // The sum of squares rises by σ² where the offset is out by its own σ.
    constexpr double probe = 0.02;
    const double rise =
        best_.sums.weight() *
        ((matcher_.at(best_.shift - probe).error() + matcher_.at(best_.shift + probe).error()) / 2 -
         best_.error());
    const double sigma = rise > 0 ? probe * rate_sigma(best_) / std::sqrt(rise) : INFINITY;
    const double change = best_.shift - clock_.shift();
    const bool is_given = clock_.source == Provenance::given,
               is_contradicted = std::abs(change) > std::max(options_.offset_tolerance, 3 * sigma);
    const RateMatch nominal = matcher_.at(clock_.shift());
    if (!is_contradicted && (is_given || sigma > options_.max_offset_sigma) && nominal.count >= fewest_rates)
      return nominal;
    if (is_given) {
      warnings.push_back(fmt::format(
          "--imu: the motion shows a clock offset of {:.4f} s, which is used, and not the given {:g} s",
          clock_.offset + change, clock_.offset));
    }
    clock_.offset += change;
    clock_.source = Provenance::estimated;
    return best_;
  }

  bool choose_mounting(RateMatch& match, ImuFit& fit, std::vector<std::string>& warnings) const {
    const double information = match.sums.least_rotation_information(match.is_mirrored);
    const double sigma =
        std::min(rate_sigma(match) / std::sqrt(std::max(information, 1e-30)), std::numbers::pi);
    if (const std::optional<SE3d>& given = log_.calibration.camera_from_imu) {
      RateMatch trial = match;
      trial.body_from_log = to_matrix3(given->rotation);
      trial.is_mirrored = false;
      const double angle = match.is_mirrored
                               ? std::numbers::pi
                               : angle_between(given->rotation, from_matrix(match.body_from_log));
      if (angle < options_.mounting_tolerance || (angle < 3 * sigma && trial.error() < 4 * match.error())) {
        match = trial;
        fit.mounting = Provenance::given;
        return true;
      }
      warnings.push_back(
          fmt::format("--imu: the calibration's mounting is {:.0f}° from the one that the motion shows, "
                      "which is used; check that it is for this camera and this IMU",
                      to_degrees(angle)));
    }
    fit.mounting_sigma_deg = to_degrees(sigma);
    return true;
  }

  double quiet_rate() const {
    return std::max(options_.quiet_rate,
                    5 * log_.calibration.rate_noise.value_or(0) / std::sqrt(options_.rate_seconds));
  }

  /// A camera that hardly turns shows neither offset nor mounting, but can still contradict given ones.
  bool trust_calibration(RateMatch& match, ImuFit& fit) const {
    const ImuCalibration& given = log_.calibration;
    if (!given.camera_from_imu || (clock_.epoch != 0 && !given.offset) || match.count < fewest_rates)
      return false;
    match.body_from_log = to_matrix3(given.camera_from_imu->rotation);
    match.is_mirrored = false;
    fit.mounting = Provenance::given;
    return std::sqrt(match.error()) < quiet_rate() &&
           match.sums.from_squares() < std::pow(quiet_rate(), 2) * match.sums.weight() &&
           norm(match.bias()) < options_.max_gyro_bias;
  }

  std::string obstacle() const {
    if (matcher_.rates().size() < fewest_rates)
      return "too few frames in a row are solved to compare the gyro with";
    if (is_ambiguous_)
      return fmt::format("the camera's turns fit {} in several places; give --imu-offset", log_.name);
    if (best_.count < fewest_rates && matcher_.at(clock_.shift()).count < fewest_rates) {
      return fmt::format(
          "the {:.3g} s of {} do not cover the clip; check the unit of its times, and --imu-offset",
          signal_.last_time() - signal_.first_time(), log_.name);
    }
    if (best_.count < fewest_rates || std::sqrt(best_.variation()) < quiet_rate()) {
      return "the camera turns too little, or too evenly, to show the mounting and clock; give "
             "--imu-calibration and "
             "--imu-offset";
    }
    return fmt::format(
        "the rates in {} do not match the camera's (the best correlation is {:.2f}); check that the log is "
        "this clip's, that its unit is rad/s, and that the footage is not stabilised or retimed",
        log_.name, best_.correlation());
  }

  std::vector<bool> agreeing_segments(const RateMatch& match) const {
    std::vector<double> excess(segments_);
    for (const SolvedRate& solved : matcher_.rates()) {
      const double allowed =
          options_.max_unexplained * norm(solved.rate) + quiet_rate() + 2 * std::sqrt(match.error());
      if (const std::optional<double> miss = matcher_.miss(match, solved))
        excess[solved.segment] += *miss - allowed;
    }
    std::vector<bool> agrees(segments_);
    for (std::size_t segment = 0; segment < segments_; ++segment) agrees[segment] = excess[segment] <= 0;
    return agrees;
  }

  const ImuLog& log_;
  const ImuSignal& signal_;
  Stabiliser stabiliser_;
  const Options& options_;
  std::size_t segments_;
  RateMatcher unweighted_, matcher_;
  LogClock clock_;
  RateMatch best_;
  bool is_found_ = false, is_ambiguous_ = false;
};

}  // namespace

std::optional<GyroAlignment> align_gyro(const Solution& solution, const ImuLog& log, const ImuSignal& signal,
                                        const Stabiliser& stabiliser, const Options& options,
                                        std::vector<std::string>& warnings) {
  GyroAligner plain(solution, log, signal, {}, options);
  const double misfit = plain.search();
  // A camera may log its stabiliser's turns without having applied them.
  if (stabiliser.is_active()) {
    GyroAligner undone(solution, log, signal, stabiliser, options);
    if (undone.search() < 0.9 * misfit) return undone.conclude(warnings);
  }
  return plain.conclude(warnings);
}

}  // namespace lktrack::slam::inertial
