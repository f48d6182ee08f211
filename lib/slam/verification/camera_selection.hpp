#pragma once

#include "slam/verification/candidate.hpp"

namespace lktrack::slam {

/// Solves the shot again with a zoom, a squeeze or a corrected calibration where the trials speak for one and
/// the user has not ruled it out, and keeps what fits clearly better.
void select_camera_model(Candidate& best);

/// The part of that which tries a zoom and a squeeze. A pass against another scene needs it again.
void extend_camera_model(Candidate& best);

}  // namespace lktrack::slam
