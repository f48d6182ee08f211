#pragma once

// How the picture under the tracks changes between two frames. Since the tracks follow the scene, motion
// alone changes little.

#include <cstdint>
#include <span>
#include <vector>

#include "tracking/layout.hpp"

namespace lktrack::tracking {

/// What a slot shows in one frame.
struct Tone {
  static constexpr int grid_columns = 8, grid_rows = 6;

  bool seen = false;
  std::uint8_t cell = 0;  ///< Of a coarse grid over the frame.
  uint id = 0;
  float brightness = 0;
  float contrast = 0;

  bool continues(const Tone& earlier) const { return seen && earlier.seen && id == earlier.id; }
};

/// The tones of a few hundred slots, the same ones in every frame.
using Tones = std::vector<Tone>;

Tones sample_tones(std::span<const Record> records, int width, int height);

int count_seen(const Tones& tones);
int count_shared(const Tones& before, const Tones& after);

/// Whether most of the shared tracks have lost contrast, to less than `factor` of it. This and the
/// next two say nothing, by giving false, 1 and 0, if too few tracks are shared.
bool loses_contrast(const Tones& from, const Tones& to, double factor);

/// The factor by which the differences in brightness between the tracks change. Blur leaves it near 1.
double gain_between(const Tones& from, const Tones& to);

/// How much of the brightness in `mixed` comes from a picture other than `pure`, as a share of its standard
/// deviation. A change of exposure is explained by a tone curve. Blur and zoom change neighbouring tracks
/// independently, and an object in front changes only its part of the picture, so these count little.
double foreign_share(const Tones& pure, const Tones& mixed);

}  // namespace lktrack::tracking
