#include "slam/verification/still_tracks.hpp"

#include <algorithm>
#include <unordered_map>

#include "camera/rays.hpp"
#include "math/statistics.hpp"
#include "scene/map.hpp"

namespace lktrack::slam {
namespace {

double distance_between(const Camera& camera, const Keypoint& a, const Keypoint& b) {
  return is_spherical(camera) ? pixel_distance(camera, a.pixel(0), b.pixel(0))
                              : std::hypot(a.x - b.x, a.y - b.y);
}

/// How far each track of both frames moves, in pixel units.
std::vector<double> displacements(const Context& context, int from, int to) {
  const double unit = scene::pixel_unit(context.setup.camera);
  std::vector<double> distances;
  for_each_shared_track(context.frames.keypoints(from), context.frames.keypoints(to),
                        [&](const Keypoint& a, const Keypoint& b) {
                          distances.push_back(distance_between(context.setup.camera, a, b) / unit);
                        });
  return distances;
}

/// What the faster tracks move: enough of them that a few wrong ones do not count.
double flow_of(const VerificationOptions& options, std::vector<double> distances) {
  if (distances.size() < options.min_group_tracks) return 0;
  // Before a still camera, even a small object counts.
  const double smallest_group =
      static_cast<double>(options.min_group_tracks) / static_cast<double>(distances.size());
  const bool mostly_stands = median(distances) < options.still_distance / 4;
  return quantile(
      std::move(distances),
      1 - (mostly_stands ? std::min(smallest_group, options.min_flowing_share) : options.min_flowing_share));
}

int frames_per_step(const Context& context) {
  return std::clamp(
      static_cast<int>(context.options.verification.flow_seconds / context.frames.frame_period()), 2, 30);
}

/// What carries a 360° camera keeps its part of the sphere, but its reflections and its brief tracks do not
/// stand still. So a track goes with it if it stays in cells that still tracks hold. The horizon is spared,
/// since the far scene stands still there too.
void add_carrier_tracks(const Context& context, int first_frame, int end_frame, std::vector<bool>& is_still) {
  constexpr int columns = 32, rows = 16;
  const Camera& camera = context.setup.camera;
  const auto for_each_in_cell = [&](auto visit) {
    for (int frame = first_frame; frame < end_frame; ++frame) {
      for (const Keypoint& seen : context.frames.keypoints(frame)) {
        const int column = std::clamp(static_cast<int>(columns * seen.x / camera.width), 0, columns - 1);
        const int row = std::clamp(static_cast<int>(rows * seen.y / camera.height), 0, rows - 1);
        visit(seen.track, row * columns + column, row == rows / 2 || row == rows / 2 - 1);
      }
    }
  };
  std::vector<double> surplus(std::size_t{columns} * rows);
  for_each_in_cell([&](int track, int cell, bool /*is_horizon*/) {
    surplus[cell] += (is_still[track] ? 1 : 0) - context.options.verification.carrier_still_share;
  });
  std::vector<int> votes(is_still.size());
  for_each_in_cell([&](int track, int cell, bool is_horizon) {
    votes[track] += !is_horizon && surplus[cell] > 0 ? 1 : -1;
  });
  for (std::size_t track = 0; track < votes.size(); ++track)
    is_still[track] = is_still[track] || votes[track] > 0;
}

}  // namespace

bool has_still_group(const Context& context, int first_frame, int end_frame) {
  const VerificationOptions& options = context.options.verification;
  const int step = frames_per_step(context);
  int flowing = 0, divided = 0;
  for (int from = first_frame; from + step < end_frame;
       from += std::max(step, (end_frame - first_frame) / options.sampled_frames)) {
    // A slow camera is given longer to show its flow.
    for (int gap = step; gap <= 8 * step && from + gap < end_frame; gap *= 2) {
      const std::vector<double> distances = displacements(context, from, from + gap);
      if (flow_of(options, distances) < options.flowing_distance) continue;
      const auto under = [&](double limit) {
        return static_cast<double>(
            std::ranges::count_if(distances, [&](double distance) { return distance < limit; }));
      };
      const double still = under(options.still_distance), slow = under(3 * options.still_distance) - still;
      ++flowing;
      divided += still > std::max(slow, options.min_still_share * static_cast<double>(distances.size()));
      break;
    }
  }
  return divided > options.min_divided_share * flowing;
}

std::vector<bool> find_still_tracks(const Context& context, int first_frame, int end_frame) {
  const VerificationOptions& options = context.options.verification;
  struct Extent {
    Keypoint first;
    double flow_at_start = 0;
    double reach = 0;
  };
  const int step = frames_per_step(context);
  const double unit = scene::pixel_unit(context.setup.camera);
  std::unordered_map<int, Extent> extents;
  std::vector<bool> is_still(context.frames.track_count());
  double flow = 0, flow_per_frame = 0;
  for (int frame = first_frame; frame < end_frame; ++frame, flow += flow_per_frame) {
    if ((frame - first_frame) % step == 0 && frame + step < end_frame) {
      const double distance = flow_of(options, displacements(context, frame, frame + step));
      flow_per_frame = distance > options.still_distance ? distance / step : 0;
    }
    for (const Keypoint& seen : context.frames.keypoints(frame)) {
      Extent& extent = extents.try_emplace(seen.track, Extent{seen, flow}).first->second;
      extent.reach =
          std::max(extent.reach, distance_between(context.setup.camera, seen, extent.first) / unit);
      const double passed = flow - extent.flow_at_start;
      is_still[seen.track] = (passed > options.flowing_distance || context.setup.turntable) &&
                             extent.reach < std::clamp(options.still_share_of_flow * passed,
                                                       1.5 * options.still_distance, options.max_still_reach);
    }
  }
  if (is_spherical(context.setup.camera)) add_carrier_tracks(context, first_frame, end_frame, is_still);
  return is_still;
}

}  // namespace lktrack::slam
