#include "io/track_spool.hpp"

namespace lktrack::io {
namespace {

struct SpooledFrame {
  std::int64_t frame = 0;
  double time = 0;
  std::size_t observations = 0;
};

}  // namespace

void TrackSpool::add(const FrameTracks& frame) {
  const SpooledFrame head{frame.frame, frame.time, frame.observations.size()};
  spool_.append(std::as_bytes(std::span(&head, 1)));
  spool_.append(std::as_bytes(std::span(frame.observations)));
}

std::optional<FrameTracks> TrackSpool::next() {
  if (position_ == spool_.size()) return std::nullopt;
  SpooledFrame head;
  read(std::as_writable_bytes(std::span(&head, 1)));
  FrameTracks frame{head.frame, head.time, false, std::vector<Observation>(head.observations), {}};
  read(std::as_writable_bytes(std::span(frame.observations)));
  return frame;
}

void TrackSpool::read(std::span<std::byte> bytes) {
  spool_.read(position_, bytes);
  position_ += bytes.size();
}

}  // namespace lktrack::io
