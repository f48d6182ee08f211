#include "export/matchmove/matchmove.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "export/level.hpp"
#include "export/matchmove/script_text.hpp"
#include "io/axes.hpp"

namespace lktrack::exports {
namespace {

/// A track file has no rate, but only rounded times. A usual rate is taken if it explains them to a
/// millisecond.
double frame_rate_of(const Scene& scene) {
  if (scene.clip.fps > 0) return scene.clip.fps;
  const FramePose &first = scene.solution.frames.front(), &last = scene.solution.frames.back();
  const double frames = static_cast<double>(last.frame - first.frame), seconds = last.time - first.time;
  if (!(frames > 0 && seconds > 0)) return 30;
  const double whole = std::round(frames / seconds), ntsc = std::round(1.001 * frames / seconds) / 1.001;
  const auto miss = [&](double rate) { return std::abs(frames / rate - seconds); };
  const double usual = miss(whole) <= miss(ntsc) ? whole : ntsc;
  return miss(usual) < 1e-3 ? usual : frames / seconds;
}

double linear_light(std::uint8_t srgb) {
  const double value = srgb / 255.0;
  return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
}

std::optional<std::string> gaps_warning(const std::vector<Matchmove::Key>& keys) {
  const auto gap =
      std::ranges::adjacent_find(keys, [](const auto& a, const auto& b) { return b.frame > a.frame + 1; });
  if (gap == keys.end()) return std::nullopt;
  return fmt::format(
      "the exported camera has no key in {} of its frames, first in frames {} to {}; there it is only "
      "interpolated, and may not fit the picture",
      keys.back().frame - keys.front().frame + 1 - std::ssize(keys), gap->frame + 1,
      std::next(gap)->frame - 1);
}

std::optional<std::string> timing_warning(const Scene& scene, double fps) {
  const FramePose& first = scene.solution.frames.front();
  double worst = 0;
  for (const FramePose* pose : scene.poses())
    worst = std::max(
        worst, std::abs((pose->time - first.time) * fps - static_cast<double>(pose->frame - first.frame)));
  if (worst < 0.5) return std::nullopt;
  return fmt::format(
      "the exported camera has one key for each frame at {:.6g} frames/s, but the clip's own times are up to "
      "{:.1f} frames off that rate; load the footage as an image sequence",
      fps, worst);
}

}  // namespace

bool Matchmove::zooms() const {
  return std::ranges::any_of(keys, [&](const Key& key) { return key.focal != keys[0].focal; });
}

Matchmove make_matchmove(const Scene& scene, bool overscan) {
  const int segment = scene.segment.value_or(0);
  const std::optional<World>& chosen = scene.solution.segments.at(segment).world;
  const SE3d y_up_from_z_up{from_rotation_vector(Vec3d{to_radians(-90), 0, 0}), {}};
  const SE3d placement = chosen ? SE3d{} : y_up_from_z_up * level_scene(scene).upright_from_world;
  Matchmove move{readable_name(scene.name),
                 plate_of(scene.solution, segment, overscan),
                 frame_rate_of(scene),
                 scene.solution.frames.front().frame,
                 scene.solution.frames.back().frame,
                 chosen ? chosen->up : UpAxis::y,
                 typical_depth(scene),
                 {},
                 {}};
  Quaterniond previous;
  for (const FramePose* pose : scene.poses()) {
    SE3d placed = placement * pose->world_from_camera * io::flip_y_and_z;
    if (dot(placed.rotation, previous) < 0) placed.rotation = -placed.rotation;
    previous = placed.rotation;
    move.keys.push_back({pose->frame, placed, pose->focal});
  }
  for (const std::size_t point : scene.points()) {
    const SolvedLandmark& landmark = scene.solution.landmarks[point];
    const auto [red, green, blue] = scene.colour(point);
    move.points.push_back({placement * landmark.position,
                           rotate_unit(placement.rotation, scene.normal(point)),
                           {linear_light(red), linear_light(green), linear_light(blue)},
                           landmark.track_ids.at(0),
                           landmark.parallax_deg});
  }
  return move;
}

std::string_view MatchmoveExporter::obstacle(const Scene& scene) const {
  const std::string_view lack = scene.lacks_lens();
  return !lack.empty() ? lack : format_obstacle(make_matchmove(scene, overscan_));
}

std::vector<std::string> MatchmoveExporter::caveats(const Scene& scene) const {
  const Matchmove move = make_matchmove(scene, overscan_);
  std::vector<std::string> warnings;
  if (move.points.empty())
    warnings.emplace_back(
        "the camera is exported without 3D points: it does not travel, so no depth is measured");
  for (const auto& warning : {gaps_warning(move.keys), timing_warning(scene, move.fps)}) {
    if (warning) warnings.push_back(*warning);
  }
  for (const std::string& caveat : format_caveats(move))
    warnings.push_back(fmt::format("{}: {}", path().string(), caveat));
  return warnings;
}

void MatchmoveExporter::finish(const Scene& scene) {
  file_.write(format(make_matchmove(scene, overscan_)));
  file_.commit();
}

}  // namespace lktrack::exports
