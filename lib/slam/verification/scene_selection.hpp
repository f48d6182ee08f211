#pragma once

// Making sure that a shot is solved against the scene, and not against something that moves with the camera
// or in front of it.

#include "slam/verification/candidate.hpp"

namespace lktrack::slam {

// Each of these replaces `best` if another pass is better, and notes what remains in doubt.

/// Where some tracks stand while others flow, decides which are the scene.
void separate_still_tracks(Candidate& best);

/// Where a tripod fits badly, tries a start from the nearest tracks.
void try_other_starts(Candidate& best);

/// An object that slides past a tripod fits a travelling camera too, with all else at infinity. Where nothing
/// lies between the two, decides which is the scene.
void separate_sliding_object(Candidate& best);

/// Where many tracks are left over, looks for a second rigid motion among them.
void weigh_second_motion(Candidate& best);

}  // namespace lktrack::slam
