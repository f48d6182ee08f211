#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "follow/followed_frames.hpp"
#include "follow/options.hpp"

namespace lktrack::video {
struct ColourFrame;
}
namespace lktrack::tracking {
class TrackerDevice;
}

namespace lktrack::follow {

/// Where the user says that a point is in one frame.
struct Key {
  std::int64_t frame = 0;
  float x = 0;
  float y = 0;
};

/// One point, with at least one key. The keys may be in any order, but no two share a frame.
struct Query {
  std::vector<Key> keys;
};

/// Shows the visitor the frames `from` to `to`, both included and clamped to the clip, until it returns
/// false. They come backwards if `to < from`. Indices may skip where frames are missing.
using FrameReader = std::function<void(std::int64_t from, std::int64_t to,
                                       const std::function<bool(const video::ColourFrame&)>& visitor)>;

/// Gets the number of frames read so far, and returns false to stop. The frames from the earliest key to the
/// latest are read twice, and all others once.
using Progress = std::function<bool(std::int64_t frames_read)>;

struct Result {
  FollowedFrames frames;  ///< In order. If stopped, only those that were reached.
  bool stopped = false;
};

/// Follows each point through the whole clip: forwards from the earliest key, then backwards from the latest.
/// The result does not depend on the number of threads. docs/following.md describes the method.
///
/// Throws UsageError for a query with no key or with two in one frame, InputError for a key that is outside
/// the picture or in a frame that the reader does not have, and DeviceError if the device fails.
Result follow_points(const std::vector<Query>& queries,
                     const std::shared_ptr<tracking::TrackerDevice>& device, const FrameReader& read,
                     const Progress& progress = {}, const Options& options = {});

}  // namespace lktrack::follow
