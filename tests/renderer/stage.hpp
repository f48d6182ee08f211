#pragma once

#include <optional>

#include "renderer/clip.hpp"
#include "renderer/texture.hpp"

namespace lktrack::render {

struct Hit {
  double distance = 0;  ///< In lengths of the ray.
  int box = -1;         ///< An index into World::boxes, or -1 for the room.
  int face = 0;         ///< Twice the axis, plus 1 on the high side.
  Vec3d point;          ///< On the box before it is moved.
  double facing = 1;    ///< The cosine between the ray and the normal.
};

/// A world with its textures, ready for rays.
class Stage {
 public:
  /// A box that rays may hit, and the camera's place relative to it.
  struct Target {
    int box;
    Vec3d eye;
    Quaternion<double> rotation;  ///< From the box to the world.
  };

  explicit Stage(World world) : world_(std::move(world)), textures_(6 * (world_.boxes.size() + 1)) {}

  /// The boxes that reach into the cone of this half-angle around the unit vector `axis`.
  void find_targets(const Vec3d& eye, const Vec3d& axis, double angle, double seconds,
                    std::vector<Target>& targets) const;

  /// The camera must be inside the room.
  Hit cast(const Vec3d& eye, const Vec3d& ray, const std::vector<Target>& targets) const;

  /// The hit's ray was a unit vector, in a pixel `pixel_angle` wide. Textures are made when first seen.
  Colour shade(const Hit& hit, double pixel_angle, double seconds);

  /// The identity for the room, which is box -1.
  SE3d world_from_box(int box, double seconds) const;

 private:
  World world_;
  mutable std::vector<SE3d> poses_;  ///< Of the boxes at `posed_at_`, since many rays share an instant.
  mutable double posed_at_ = NAN;
  std::vector<std::optional<Texture>> textures_;
};

}  // namespace lktrack::render
