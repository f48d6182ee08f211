#pragma once

#include "export/chosen/exporter.hpp"
#include "io/followed_spool.hpp"

namespace lktrack::exports {

/// Turns followed pixels into positions and velocities. Without a ruler the unit is a pixel's height.
class Measurer {
 public:
  /// `frames` must outlive it.
  Measurer(const Choice& choice, const io::FollowedSpool& frames);

  /// For each point of the frame at this place in `frames`.
  std::vector<Measurement> at(std::int64_t position) const;

 private:
  Vec2d locate(const FollowedFrame& frame, std::size_t point) const;

  const io::FollowedSpool& frames_;
  bool steady_;
  Mat3d chosen_from_still_ = Mat3d::identity();
  Vec2d zero_;
  Vec2d units_a_pixel_;
};

}  // namespace lktrack::exports
