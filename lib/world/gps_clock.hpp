#pragma once

// Which fix of a GPS log belongs to which moment of a camera's path.

#include <span>

#include "core/telemetry.hpp"

namespace lktrack::world {

struct TimedPoint {
  double time = 0;
  Vec3d position;
};

/// In order of time.
using TimedPath = std::vector<TimedPoint>;

/// The log's fixes in metres east, north and up from `origin`.
TimedPath local_fixes(const GpsLog& log, const Geodetic& origin);

/// A fix, and where the camera was then.
struct FixPair {
  double time = 0;  ///< In the video.
  Vec3d camera;
  Vec3d fix;
};

std::vector<FixPair> pair_fixes(const TimedPath& fixes, const TimedPath& path, const LogClock& clock);

/// A given offset is taken as it is. A log on the video's clock, or as long as the clip, is moved by up to
/// two seconds if that fits far better. Any other is searched for the path's shape. Nothing if that shows no
/// one place. `first_time` and `last_time` are those of the clip's frames.
std::optional<LogClock> find_gps_clock(const GpsLog& log, const TimedPath& path, double first_time,
                                       double last_time);

}  // namespace lktrack::world
