#pragma once

// Things that are fixed in a picture of the given size.

#include "renderer/clip.hpp"

namespace lktrack::render {

/// A car's textured bonnet, which covers `share` of the picture at the bottom. A `dim` one is blurred too.
Overlay bonnet(int width, int height, double share, bool dim, std::uint32_t seed);

/// A drone's display: lines, scales and rows of digits, some of which count on.
Overlay burnt_in_text(int width, int height, std::uint32_t seed);

/// A slightly tilted ruler across the picture, with evenly spaced ticks.
Overlay ruler(int width, int height, std::uint32_t seed);

/// Large digits on a dark card, which hides the first `frames` frames.
Overlay title_card(int width, int height, int frames, std::uint32_t seed);

}  // namespace lktrack::render
