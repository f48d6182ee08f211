#include "compare/tracks.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <unordered_map>
#include <unordered_set>

namespace lktrack::compare {
namespace {

double pixel_distance(const Observation& a, const Observation& b) {
  return std::hypot(a.x - b.x, a.y - b.y);
}

/// Partners stay partners, so that drift shows as distance.
class Partners {
 public:
  void meet(const FrameTracks& expected, const FrameTracks& actual) {
    constexpr float reach = 1;
    std::vector<Observation> single = actual.observations;
    std::erase_if(single, [&](const Observation& seen) { return taken_.contains(seen.track_id); });
    std::ranges::sort(single, {}, &Observation::x);
    for (const Observation& seen : expected.observations) {
      if (partner_.contains(seen.track_id)) continue;
      const std::span near(std::ranges::lower_bound(single, seen.x - reach, {}, &Observation::x),
                           std::ranges::upper_bound(single, seen.x + reach, {}, &Observation::x));
      const auto nearest =
          std::ranges::min_element(near, {}, [&](auto& other) { return pixel_distance(seen, other); });
      if (!near.empty() && pixel_distance(seen, *nearest) <= reach &&
          taken_.insert(nearest->track_id).second) {
        partner_[seen.track_id] = nearest->track_id;
      }
    }
  }

  std::int64_t of(std::int64_t track) const {
    const auto found = partner_.find(track);
    return found == partner_.end() ? -1 : found->second;
  }

 private:
  std::unordered_map<std::int64_t, std::int64_t> partner_;
  std::unordered_set<std::int64_t> taken_;
};

}  // namespace

TrackComparison compare_tracks(const io::TrackTable& expected, const io::TrackTable& actual,
                               TrackMatch match) {
  TrackComparison result;
  for (const FrameTracks& frame : actual.frames) result.actual += std::ssize(frame.observations);
  Partners partners;
  std::vector<double> distances;
  for (const FrameTracks& frame : expected.frames) {
    result.expected += std::ssize(frame.observations);
    const auto twin = std::ranges::lower_bound(actual.frames, frame.frame, {}, &FrameTracks::frame);
    if (twin == actual.frames.end() || twin->frame != frame.frame) continue;
    if (match == TrackMatch::position) partners.meet(frame, *twin);
    for (const Observation& seen : frame.observations) {
      const std::int64_t id = match == TrackMatch::id ? seen.track_id : partners.of(seen.track_id);
      const auto other = std::ranges::lower_bound(twin->observations, id, {}, &Observation::track_id);
      if (other != twin->observations.end() && other->track_id == id)
        distances.push_back(pixel_distance(seen, *other));
    }
  }
  result.pairs = std::ssize(distances);
  if (const auto larger = std::max(result.expected, result.actual))
    result.matched = 1.0 * result.pairs / larger;
  if (distances.empty()) return result;
  std::ranges::sort(distances);
  double squares = 0;
  for (const double distance : distances) squares += distance * distance;
  result.rms_distance = std::sqrt(squares / distances.size());
  result.median_distance = distances[distances.size() / 2];
  result.max_distance = distances.back();
  return result;
}

}  // namespace lktrack::compare
