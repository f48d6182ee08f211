#include "renderer/track_errors.hpp"

#include <algorithm>

namespace lktrack::render {

TrackErrors::TrackErrors(const Renderer& renderer, const std::vector<FrameTracks>& frames) {
  std::map<std::int64_t, std::pair<int, SurfacePoint>> starts;
  for (const FrameTracks& each : frames) {
    const int frame = static_cast<int>(each.frame);
    for (const Observation& seen : each.observations) {
      const Vec2d pixel{seen.x, seen.y};
      if (seen.end != TrackEnd::none) ++endings[seen.end];
      if (!starts.contains(seen.track_id)) {
        starts[seen.track_id] = {frame, renderer.point_under(frame, pixel)};
        continue;
      }
      const auto& [first_frame, point] = starts[seen.track_id];
      all.push_back(norm(renderer.pixel_of(frame, point).value_or(Vec2d{1e6, 1e6}) - pixel));
      by_age[frame - first_frame].push_back(all.back());
      hidden += !renderer.visible(frame, point);
    }
  }
  tracks = static_cast<int>(starts.size());
}

double quantile(std::vector<double> values, double share) {
  if (values.empty()) return NAN;
  std::ranges::sort(values);
  return values[static_cast<std::size_t>(share * static_cast<double>(values.size() - 1))];
}

}  // namespace lktrack::render
