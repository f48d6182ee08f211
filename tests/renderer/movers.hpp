#pragma once

// Things that move in a scene. Each is put where the shot's camera sees it. `seconds` is the shot's length.

#include "renderer/clip.hpp"

namespace lktrack::render {

/// Boxes of a person's size, each of which walks its own way.
void add_crowd(Shot& shot, double seconds, int people);

/// Floods the floor with a rippling surface.
void add_water(Shot& shot);

/// Bushes whose leaves sway.
void add_foliage(Shot& shot, double seconds);

/// A near box that travels along with the camera, weaves a little, and fills about 70% of a 65° picture.
void add_vehicle(Shot& shot);

}  // namespace lktrack::render
