#pragma once

#include <functional>
#include <vector>

#include "follow/follow.hpp"
#include "follow/pose.hpp"
#include "video/source.hpp"

namespace lktrack::test {

using follow::Vec2;
using Bgr = cv::Vec3f;

/// A gray pattern from about 40 to 215, with detail from 4 to 32 px, that does not repeat.
Bgr mottle(const Vec2& at, int seed = 0);

/// Lays a disc with a smooth edge over a colour.
Bgr with_disc(const Bgr& behind, const Vec2& at, const Vec2& centre, float radius, const Bgr& colour);

/// A clip whose colours come from a function, with seeded noise.
struct DrawnClip {
  using Painter = std::function<Bgr(int frame, const Vec2& at)>;

  DrawnClip(int frame_count, const Painter& paint, int width = 192, int height = 144, float noise = 1.5F);

  follow::FrameReader reader() const;
  follow::Result run(const std::vector<follow::Query>& queries, const follow::Options& options = {},
                     const follow::Progress& progress = {}) const;

  std::vector<video::ColourFrame> frames;
};

follow::Query query_at(int frame, const Vec2& at);

inline float error_of(const follow::Estimate& estimate, const Vec2& truth) {
  return follow::length(Vec2(estimate.x, estimate.y) - truth);
}

}  // namespace lktrack::test
