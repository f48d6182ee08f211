#include "world/gps_clock.hpp"

#include <algorithm>

#include "math/statistics.hpp"
#include "sensors/geodesy.hpp"
#include "world/procrustes.hpp"

namespace lktrack::world {
namespace {

/// Nothing outside the path, or between points that are over `max_gap` seconds apart.
std::optional<Vec3d> position_at(const TimedPath& path, double time, double max_gap) {
  const auto after = std::ranges::lower_bound(path, time, {}, &TimedPoint::time);
  if (after == path.end()) return {};
  if (after->time - time < 1e-4) return after->position;
  if (after == path.begin()) return {};
  const TimedPoint& before = *std::prev(after);
  const double gap = after->time - before.time;
  if (gap > max_gap) return {};
  return before.position + (time - before.time) / gap * (after->position - before.position);
}

/// The median of five, which removes wild fixes and leaves a steady motion as it is.
TimedPath without_spikes(const TimedPath& fixes) {
  TimedPath smooth = fixes;
  for (std::size_t i = 2; i + 2 < fixes.size(); ++i) {
    for (int axis = 0; axis < 3; ++axis) {
      std::vector<double> values;
      for (std::size_t j = i - 2; j <= i + 2; ++j) values.push_back(fixes[j].position[axis]);
      smooth[i].position[axis] = median(std::move(values));
    }
  }
  return smooth;
}

class ShapeSearch {
 public:
  ShapeSearch(const GpsLog& log, const TimedPath& path)
      : fixes_(without_spikes(local_fixes(log, log.fixes[log.fixes.size() / 2].position))),
        path_(evenly_sampled(path, 100)) {}

  /// The share of the fixes' spread that the best similarity leaves unexplained.
  double misfit(double shift) const {
    constexpr double longest_outage = 15, least_overlap = 0.8;
    Procrustes sums;
    for (const TimedPoint& point : path_) {
      if (const auto fix = position_at(fixes_, point.time + shift, longest_outage))
        sums.add(point.position, *fix);
    }
    if (sums.weight() < least_overlap * static_cast<double>(path_.size())) return 1;
    return 1 - std::pow(sums.correlation(sums.best()), 2);
  }

  struct Valley {
    double shift = 0;
    double misfit = 1;
    double width = 0;  ///< From the first to the last shift that fits nearly as well.
  };

  Valley scan(double first, double last, double step) const {
    std::vector<double> misfits(static_cast<std::size_t>(std::max(last - first, 0.0) / step) + 1);
    for (std::size_t i = 0; i < misfits.size(); ++i)
      misfits[i] = misfit(first + static_cast<double>(i) * step);
    const auto best = std::ranges::min_element(misfits);
    const auto is_deep = [&](double value) { return value <= 1.5 * *best + 1e-6; };
    const auto width = std::find_if(misfits.rbegin(), misfits.rend(), is_deep).base() -
                       std::ranges::find_if(misfits, is_deep);
    return {first + static_cast<double>(best - misfits.begin()) * step, *best,
            static_cast<double>(width) * step};
  }

 private:
  TimedPath fixes_, path_;
};

}  // namespace

TimedPath local_fixes(const GpsLog& log, const Geodetic& origin) {
  TimedPath fixes;
  for (const Vec3d& point : sensors::to_local(origin, log.fixes))
    fixes.push_back({log.fixes[fixes.size()].time, point});
  return fixes;
}

std::vector<FixPair> pair_fixes(const TimedPath& fixes, const TimedPath& path, const LogClock& clock) {
  constexpr double longest_frame_gap = 2.1;
  std::vector<FixPair> pairs;
  for (const TimedPoint& fix : fixes) {
    if (const auto camera = position_at(path, fix.time - clock.shift(), longest_frame_gap))
      pairs.push_back({fix.time - clock.shift(), *camera, fix.position});
  }
  return pairs;
}

std::optional<LogClock> find_gps_clock(const GpsLog& log, const TimedPath& path, double first_time,
                                       double last_time) {
  constexpr double latency = 2, longest_log = 24 * 3600;
  constexpr std::size_t fewest_fixes = 15;
  const double log_first = log.fixes.front().time, log_last = log.fixes.back().time;
  LogClock clock = LogClock::between(log_first, log_last, first_time, last_time);
  if (log.offset) return LogClock{clock.epoch, *log.offset, Provenance::given};

  const ShapeSearch search(log, path);
  const bool is_as_long = std::abs(log_last - log_first - (last_time - first_time)) < 1.5 * latency;
  ShapeSearch::Valley best;
  if (clock.epoch == 0 || is_as_long) {
    best = search.scan(clock.epoch - latency, clock.epoch + latency, 0.02);
    const double nominal = search.misfit(clock.epoch);
    if (log.fixes.size() < fewest_fixes || nominal >= 1 || best.misfit > 0.6 * nominal ||
        best.width > latency)
      return clock;
  } else {
    const double first = log_first - path.back().time;
    best = search.scan(first, std::min(log_last - path.front().time, first + longest_log), 0.1);
    if (best.misfit > 0.1 || best.width > 2 * latency) return {};
  }
  return LogClock{clock.epoch, best.shift - clock.epoch, Provenance::estimated};
}

}  // namespace lktrack::world
