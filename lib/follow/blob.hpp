#pragma once

#include <optional>
#include <vector>

#include "follow/view.hpp"

namespace lktrack::follow {

/// A compact spot of one colour, such as a ball, a lamp or a marker. Most of a patch around it is background,
/// which changes as it flies, so it is recognised by its colour and size alone.
class Blob {
 public:
  /// Nothing unless the point's colour ends at about the same distance in all directions.
  static std::optional<Blob> around(const Pyramid& image, const Vec2& at);

  /// The two spots most like it within `reach` px, the better first. A spot's cost is the share of the key's
  /// contrast between centre and surround that it lacks.
  std::vector<Match> find(const Pyramid& image, const Pose& around, float reach) const;

  bool has_colour_at(const Pyramid& image, const Vec2& at) const;

  /// Whether its own frame had no other spot nearly like it.
  bool is_alone() const { return is_alone_; }
  float radius() const { return radius_; }

 private:
  using Colour = cv::Vec3f;
  class Likeness;

  Colour colour_;
  float colour_range_ = 0;  ///< The distance from `colour_` at which a pixel is half like it.
  float radius_ = 0;
  float contrast_ = 1;  ///< Between centre and surround, in its own frame.
  Vec2 offset_;         ///< From its centroid to the point.
  bool is_alone_ = true;
};

}  // namespace lktrack::follow
