#pragma once

#include <map>

#include "core/tracks.hpp"
#include "renderer/renderer.hpp"

namespace lktrack::render {

/// Each observation after a track's first, against the surface point under that first one. In pixels.
struct TrackErrors {
  TrackErrors(const Renderer& renderer, const std::vector<FrameTracks>& frames);

  std::vector<double> all;
  std::map<int, std::vector<double>> by_age;
  std::map<TrackEnd, int> endings;
  int tracks = 0;
  int hidden = 0;  ///< Observations of a point that is not visible.
};

/// The value that this share of the values lies under. NaN if there are none.
double quantile(std::vector<double> values, double share);

}  // namespace lktrack::render
