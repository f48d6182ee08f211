#pragma once

#include <unordered_map>

#include "core/solution.hpp"
#include "core/tracks.hpp"
#include "video/source.hpp"

namespace lktrack::exports {

/// A finished job, as the exports need it.
struct ExportSource {
  std::string name;
  const video::ClipInfo& clip;
  const Solution& solution;    ///< Empty if the job did not solve.
  std::optional<int> segment;  ///< The one to export; nothing if no frame is solved.
  const std::vector<std::string>& warnings;
};

/// Adds to a solution what only the pictures and tracks know: each point's colour and the side it is seen
/// from. Points are known by their index in Solution::landmarks.
class Scene : public ExportSource {
 public:
  explicit Scene(const ExportSource& source);

  /// The solved frames and the points of the exported segment.
  const std::vector<const FramePose*>& poses() const { return poses_; }
  const std::vector<std::size_t>& points() const { return points_; }
  /// Call it only where there is a segment.
  const Camera& camera() const { return solution.segments.at(segment.value_or(0)).calibration.camera; }

  /// A frame's row of the trajectory, or null.
  const FramePose* row(std::int64_t frame) const;
  /// The same, but only if it is solved and in the exported segment.
  const FramePose* pose(std::int64_t frame) const;
  std::optional<std::size_t> point_of(std::int64_t track) const;

  /// For Exporter::obstacle.
  std::string_view lacks_poses() const;
  std::string_view lacks_points() const;
  std::string_view lacks_lens() const;

  void observe(const FrameTracks& tracks, const video::ColourFrame* picture);
  /// Red, green and blue; gray without pictures.
  std::array<std::uint8_t, 3> colour(std::size_t point) const;
  /// The mean direction to the cameras that saw it, of unit length.
  Vec3d normal(std::size_t point) const;

 private:
  struct Appearance {
    Vec3d rgb;
    Vec3d towards_cameras;
    int pictures = 0;
  };

  std::vector<const FramePose*> poses_;
  std::vector<std::size_t> points_;
  std::unordered_map<std::int64_t, std::size_t> point_of_track_;
  std::vector<Appearance> appearances_;
};

}  // namespace lktrack::exports
