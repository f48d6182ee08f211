#pragma once

#include <vector>

#include "follow/flow.hpp"

namespace lktrack::follow {

/// Finds the motion that most tracks share, as a homography from each frame to the next.
///
/// It fits where the homographies so far have carried each track, not where the track last was. So their
/// product does not drift while the same tracks are in view.
class Background {
 public:
  /// Returns this frame from the previous one: the identity if there are too few steps to tell.
  cv::Matx33d advance(const std::vector<TrackStep>& steps, int width, int height);

 private:
  struct Member {
    std::int64_t id = 0;
    Vec2 carried;
    int age = 0;  ///< The frames for which it has kept to the background.
  };

  std::vector<Member> members_;  ///< Ordered by id.
};

}  // namespace lktrack::follow
