#include "io/track_spool.hpp"

namespace lktrack::io {
namespace {

struct SpooledFrame {
  std::int64_t frame = 0;
  double time = 0;
  std::size_t observations = 0;
  std::uint32_t descriptors = 0;
  std::uint32_t cut = 0;
  std::size_t right = 0;
};

}  // namespace

void TrackSpool::add(const FrameTracks& frame, bool with_descriptors) {
  const SpooledFrame head{frame.frame,
                          frame.time,
                          frame.observations.size(),
                          static_cast<std::uint32_t>(with_descriptors ? frame.descriptors.size() : 0),
                          frame.cut,
                          frame.right.size()};
  spool_.append(std::as_bytes(std::span(&head, 1)));
  spool_.append(std::as_bytes(std::span(frame.observations)));
  if (head.descriptors > 0) spool_.append(std::as_bytes(std::span(frame.descriptors)));
  if (head.right > 0) spool_.append(std::as_bytes(std::span(frame.right)));
}

std::optional<FrameTracks> TrackSpool::next() {
  if (position_ == spool_.size()) return std::nullopt;
  SpooledFrame head;
  read(std::as_writable_bytes(std::span(&head, 1)));
  FrameTracks frame{head.frame,
                    head.time,
                    head.cut != 0,
                    std::vector<Observation>(head.observations),
                    std::vector<TrackDescriptor>(head.descriptors),
                    std::vector<Observation>(head.right)};
  read(std::as_writable_bytes(std::span(frame.observations)));
  if (head.descriptors > 0) read(std::as_writable_bytes(std::span(frame.descriptors)));
  if (head.right > 0) read(std::as_writable_bytes(std::span(frame.right)));
  return frame;
}

void TrackSpool::read(std::span<std::byte> bytes) {
  spool_.read(position_, bytes);
  position_ += bytes.size();
}

}  // namespace lktrack::io
