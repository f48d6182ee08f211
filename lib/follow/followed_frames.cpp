#include "follow/followed_frames.hpp"

#include <algorithm>

namespace lktrack::follow {
namespace {

constexpr std::size_t max_tail_bytes = 1 << 20;

struct FrameHeader {
  std::int64_t index;
  double time;
  std::array<double, 9> frame_from_first;
};

}  // namespace

void FollowedFrames::push_back(const FollowedFrame& frame) {
  const FrameHeader header{frame.index, frame.time, frame.frame_from_first};
  for (const auto bytes :
       {std::as_bytes(std::span<const FrameHeader>(&header, 1)), std::as_bytes(std::span(frame.points))})
    tail_.insert(tail_.end(), bytes.begin(), bytes.end());
  point_count_ = frame.points.size();
  ++size_;
  if (tail_.size() < max_tail_bytes) return;
  if (!spool_) spool_.emplace();
  spool_->append(tail_);
  tail_.clear();
}

FollowedFrame FollowedFrames::operator[](std::size_t position) const {
  std::uint64_t offset = position * (sizeof(FrameHeader) + point_count_ * sizeof(Estimate));
  const auto read = [&](std::span<std::byte> bytes) {
    if (spool_ && offset < spool_->size()) {
      spool_->read(offset, bytes);
    } else {
      std::copy_n(tail_.data() + (offset - (spool_ ? spool_->size() : 0)), bytes.size(), bytes.begin());
    }
    offset += bytes.size();
  };
  FrameHeader header{};
  read(std::as_writable_bytes(std::span(&header, 1)));
  FollowedFrame frame{header.index, header.time, std::vector<Estimate>(point_count_),
                      header.frame_from_first};
  read(std::as_writable_bytes(std::span(frame.points)));
  return frame;
}

}  // namespace lktrack::follow
