#include "synthetic/shot.hpp"

#include <algorithm>
#include <optional>

#include "camera/projection.hpp"
#include "solver/bundle_problem.hpp"
#include "support/random.hpp"

namespace lktrack::test {
namespace {

struct LiveTrack {
  int id = -1;
  Vec2d drift;
};

std::optional<Vec2d> pixel_of(const Shot& shot, int point, int frame, const SE3d& cam_from_world) {
  const Camera camera = shot.focal ? with_focal(shot.camera, shot.focal(frame)) : shot.camera;
  const bool moves = point >= std::ssize(shot.points) - shot.moving_points;
  const Vec3d position = shot.points[point] + (moves ? frame : 0.0) * shot.velocity;
  Vec3d local = cam_from_world * position;
  if (local[2] < 0.2 || local[2] < 0.5 * norm(local) || norm(local) > shot.max_distance) return {};
  Vec2d pixel = project(camera, local);
  const auto is_inside = [&] {
    return pixel[0] >= 0 && pixel[1] >= 0 && pixel[0] <= camera.width - 1 && pixel[1] <= camera.height - 1;
  };
  // The row decides the time of exposure, which decides the row.
  for (int pass = 0; shot.readout != 0 && pass < 4 && is_inside(); ++pass) {
    local = inverse(shot.path(frame + shot.readout * shot.fps * (pixel[1] / (camera.height - 1) - 0.5))) *
            position;
    pixel = project(camera, local);
  }
  return is_inside() ? std::optional(pixel) : std::nullopt;
}

Descriptor descriptor_of(const Shot& shot, int point, Random& noise) {
  Random pattern(shot.descriptor_seed * 1'000'003 + point % shot.descriptor_period);
  Descriptor bits;
  for (auto& word : bits) word = pattern.bits() ^ (noise.bits() & noise.bits() & noise.bits() & noise.bits());
  return bits;
}

}  // namespace

std::vector<Vec3d> points_in_box(int count, const Vec3d& low, const Vec3d& high, unsigned seed) {
  Random random(seed);
  std::vector<Vec3d> points(count);
  for (Vec3d& point : points) {
    for (int axis = 0; axis < 3; ++axis) point[axis] = random.uniform(low[axis], high[axis]);
  }
  return points;
}

std::vector<Vec3d> points_on_walls(int count, const Vec3d& low, const Vec3d& high, unsigned seed) {
  std::vector<Vec3d> points = points_in_box(count, low, high, seed);
  for (int i = 0; i < count; ++i) points[i][i % 3] = (i % 6 < 3 ? low : high)[i % 3];
  return points;
}

Shot handheld_shot(int frames, int points) {
  Shot shot;
  shot.frames = frames;
  shot.points = points_in_box(points, {-5, -3, 3}, {6, 3, 9});
  shot.path = [frames](double frame) {
    const double t = frame / frames;
    return placed({2 * t, 0.3 * std::sin(5 * t), 0.8 * t * t},
                  {0.12 * std::sin(6 * t), -0.3 * t + 0.1 * std::sin(9 * t), 0.15 * std::sin(4 * t)});
  };
  return shot;
}

Footage film(const Shot& shot) {
  Random random(11);
  Footage footage;
  std::vector<LiveTrack> tracks(shot.points.size());
  for (int frame = 0; frame < shot.frames; ++frame) {
    FrameTracks& seen = footage.frames.emplace_back();
    seen.frame = frame;
    seen.time = frame / shot.fps;
    const SE3d cam_from_world = inverse(shot.path(frame));
    const bool is_black = shot.is_black && shot.is_black(frame);
    for (int point = 0; point < std::ssize(tracks); ++point) {
      LiveTrack& track = tracks[point];
      const auto exact = is_black ? std::nullopt : pixel_of(shot, point, frame, cam_from_world);
      if (!exact || (frame + point + 1) % shot.max_track_length == 0) track = {};
      if (!exact) continue;
      if (track.id < 0) {
        track.id = static_cast<int>(footage.point_of_track.size());
        footage.point_of_track.push_back(point);
        seen.descriptors.push_back({track.id, descriptor_of(shot, point, random)});
      }
      track.drift += random.vector<2>(shot.drift);
      const Vec2d pixel =
          *exact + track.drift + random.vector<2>(random.uniform(0, 1) < shot.outliers ? 25 : shot.noise);
      seen.observations.push_back({track.id, static_cast<float>(pixel[0]), static_cast<float>(pixel[1])});
    }
    std::sort(seen.observations.begin(), seen.observations.end(),
              [](const Observation& a, const Observation& b) { return a.track_id < b.track_id; });
  }
  return footage;
}

}  // namespace lktrack::test
