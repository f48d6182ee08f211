#pragma once

#include <optional>
#include <string_view>

#include "renderer/clip.hpp"

namespace lktrack::render {

/// What makes real footage hard. Any of these can be mixed, and the defaults change nothing.
struct Conditions {
  double noise = 1;  ///< In gray levels.
  double shutter_ms = 0;
  std::optional<double> readout_ms{};
  std::optional<double> fov{};  ///< Degrees across, before any squeeze, zoom or distortion.
  double shake = 0;             ///< Degrees of tremor.
  double brightness = 1;

  double bonnet = 0;  ///< The share of the picture that it covers.
  bool dim_bonnet = false;
  bool text = false;
  bool ruler = false;
  int title = 0;  ///< Frames.

  int crowd = 0;  ///< People.
  bool water = false;
  bool foliage = false;
  bool vehicle = false;

  bool sphere = false;   ///< A 360° camera, in place of the preset's.
  double zoom = 1;       ///< The last focal length over the first.
  double squeeze = 1;    ///< A pixel's width over its height.
  double stabilise = 0;  ///< Degrees of sway that a moving crop window hides.
  double stretch = 0;    ///< As Clip::stretch.

  /// The frames that each cut takes. With either, a preset of one shot moves to another room halfway.
  int dissolve = 0;
  int fade = 0;
};

/// The clip that `preset` makes, under these conditions. The seed decides their details too.
Clip preset_under(const Conditions& conditions, std::string_view name, int frames = 60, int width = 640,
                  int height = 360, std::uint32_t seed = 1);

}  // namespace lktrack::render
