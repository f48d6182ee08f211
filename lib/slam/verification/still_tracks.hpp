#pragma once

// Tracks that stand still in the picture while others flow: a bonnet, burnt-in text, dust on the lens, or
// the background behind a turntable.

#include "slam/context.hpp"

namespace lktrack::slam {

/// Whether the tracks of these frames fall into a group that stands and a group that flows, with few between.
/// The far points of a real scene stand too, but there the speeds run evenly down to nothing. It reads only a
/// sample of the frames.
bool has_still_group(const Context& context, int first_frame, int end_frame);

/// By track: whether it stays in place for all its life, although others flow meanwhile. With
/// CameraSetup::turntable, staying in place is enough.
std::vector<bool> find_still_tracks(const Context& context, int first_frame, int end_frame);

}  // namespace lktrack::slam
