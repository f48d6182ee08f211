#include "io/followed_spool.hpp"

namespace lktrack::io {
namespace {

struct FollowedHead {
  std::int64_t index = 0;
  double time = 0;
  Mat3d still_from_frame;
};

}  // namespace

void FollowedSpool::add(const FollowedFrame& frame) {
  const FollowedHead head{frame.index, frame.time, frame.still_from_frame};
  spool_.append(std::as_bytes(std::span(&head, 1)));
  spool_.append(std::as_bytes(std::span(frame.points)));
  points_ = frame.points.size();
  ++frames_;
}

FollowedFrame FollowedSpool::at(std::int64_t position) const {
  const std::uint64_t offset = position * (sizeof(FollowedHead) + points_ * sizeof(FollowedPoint));
  FollowedHead head;
  spool_.read(offset, std::as_writable_bytes(std::span(&head, 1)));
  FollowedFrame frame{head.index, head.time, std::vector<FollowedPoint>(points_), head.still_from_frame};
  spool_.read(offset + sizeof head, std::as_writable_bytes(std::span(frame.points)));
  return frame;
}

}  // namespace lktrack::io
