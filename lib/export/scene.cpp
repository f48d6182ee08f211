#include "export/scene.hpp"

#include <algorithm>

namespace lktrack::exports {

Scene::Scene(const ExportSource& source)
    : ExportSource(source), appearances_(source.solution.landmarks.size()) {
  for (const FramePose& frame : solution.frames) {
    if (frame.solved && frame.segment == segment) poses_.push_back(&frame);
  }
  for (std::size_t point = 0; point < solution.landmarks.size(); ++point) {
    if (solution.landmarks[point].segment == segment) points_.push_back(point);
    for (const std::int64_t track : solution.landmarks[point].track_ids) point_of_track_[track] = point;
  }
}

const FramePose* Scene::row(std::int64_t frame) const {
  const auto found = std::ranges::lower_bound(solution.frames, frame, {}, &FramePose::frame);
  return found != solution.frames.end() && found->frame == frame ? &*found : nullptr;
}

const FramePose* Scene::pose(std::int64_t frame) const {
  const FramePose* found = row(frame);
  return found != nullptr && found->solved && found->segment == segment ? found : nullptr;
}

std::optional<std::size_t> Scene::point_of(std::int64_t track) const {
  const auto found = point_of_track_.find(track);
  return found == point_of_track_.end() ? std::nullopt : std::optional(found->second);
}

std::string_view Scene::lacks_poses() const {
  return poses_.empty() ? "there is no solved segment to export" : "";
}

std::string_view Scene::lacks_points() const {
  if (poses_.empty() || !points_.empty()) return lacks_poses();
  return "the shot has no 3D points, as the camera does not travel; film while moving sideways";
}

std::string_view Scene::lacks_lens() const {
  if (poses_.empty() || !is_spherical(camera())) return lacks_poses();
  return "this export needs a lens, and the camera is a 360° one; colmap, nerfstudio and ply take it";
}

void Scene::observe(const FrameTracks& tracks, const video::ColourFrame* picture) {
  const FramePose* frame = row(tracks.frame);
  if (frame == nullptr || !frame->solved) return;
  for (const Observation& seen : tracks.observations) {
    const std::optional<std::size_t> point = point_of(seen.track_id);
    if (!point || solution.landmarks[*point].segment != frame->segment) continue;
    Appearance& sum = appearances_[*point];
    sum.towards_cameras += frame->world_from_camera.translation - solution.landmarks[*point].position;
    if (picture == nullptr) continue;
    const long x = std::clamp<long>(std::lround(seen.x), 0, picture->width - 1);
    const long y = std::clamp<long>(std::lround(seen.y), 0, picture->height - 1);
    for (int channel = 0; channel < 3; ++channel) {
      sum.rgb[channel] += picture->bgr[3 * (y * picture->width + x) + 2 - channel];
    }
    ++sum.pictures;
  }
}

std::array<std::uint8_t, 3> Scene::colour(std::size_t point) const {
  const Appearance& sum = appearances_[point];
  const auto mean = [&](int channel) {
    return static_cast<std::uint8_t>(sum.pictures == 0 ? 160 : std::lround(sum.rgb[channel] / sum.pictures));
  };
  return {mean(0), mean(1), mean(2)};
}

Vec3d Scene::normal(std::size_t point) const {
  const Vec3d& sum = appearances_[point].towards_cameras;
  return norm(sum) > 0 ? normalized(sum) : Vec3d{0, 0, -1};
}

}  // namespace lktrack::exports
