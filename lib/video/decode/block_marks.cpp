#include "video/decode/block_marks.hpp"

extern "C" {
#include <libavutil/imgutils.h>
}

#include <array>
#include <cstddef>
#include <cstring>

namespace lktrack::video {
namespace {

/// Unlike any picture, and yet within range as 9-bit values, which a decoder may use to look up a table.
constexpr std::array<std::uint8_t, 12> mark_bytes = {211, 0, 37, 1, 149, 1, 83, 0, 241, 1, 19, 0};

/// Whether `test` is true at the top left corner of any block of the first plane. The deblocking of its
/// neighbours does not reach there.
template <class Test>
bool any_block(const AVFrame& frame, AVCodecID codec, const Test& test) {
  constexpr int block_side = 16;
  const int row_bytes = av_image_get_linesize(static_cast<AVPixelFormat>(frame.format), frame.width, 0);
  const int block_bytes = block_side * describe_pixels(frame).comp[0].step;
  // One row of each field, or every row where each may be coded by itself.
  const int marked_rows = codec == AV_CODEC_ID_EXR || codec == AV_CODEC_ID_TIFF ? block_side : 2;
  for (int y = 0; y < frame.height; ++y) {
    if (y % block_side >= marked_rows) continue;
    std::uint8_t* row = frame.data[0] + static_cast<std::ptrdiff_t>(y) * frame.linesize[0];
    for (int x = 0; x + std::ssize(mark_bytes) <= row_bytes; x += block_bytes) {
      if (test(row + x)) return true;
    }
  }
  return false;
}

}  // namespace

bool needs_block_marks(AVCodecID codec) {
  // H.264's decoder patches frames, but not fields.
  return codec == AV_CODEC_ID_HEVC || codec == AV_CODEC_ID_VP8 || codec == AV_CODEC_ID_EXR ||
         codec == AV_CODEC_ID_TIFF || codec == AV_CODEC_ID_WEBP || codec == AV_CODEC_ID_H264;
}

bool BlockMarks::mark(AVFrame& buffer) noexcept try {
  any_block(buffer, codec_, [](std::uint8_t* corner) {
    std::memcpy(corner, mark_bytes.data(), mark_bytes.size());
    return false;
  });
  if (codec_ != AV_CODEC_ID_H264 && codec_ != AV_CODEC_ID_HEVC) return true;  // The others keep their order.
  constexpr std::size_t most_remembered = 256, most_held = 40;
  const std::lock_guard lock(mutex_);
  // A stream that starts at an open GOP lacks references that nothing uses.
  const bool is_extra = !begun_.insert(buffer.pts).second && begun_.size() > 1;
  unchecked_.emplace(buffer.pts, Buffer{own(av_frame_clone(&buffer)), is_extra});
  if (unchecked_.size() > most_held) unchecked_.erase(unchecked_.begin());
  if (begun_.size() > most_remembered) begun_.erase(begun_.begin());
  return true;
} catch (const std::bad_alloc&) {
  return false;
}

bool BlockMarks::is_unfinished(const AVFrame& picture) const {
  return any_block(picture, codec_, [](const std::uint8_t* corner) {
    return std::memcmp(corner, mark_bytes.data(), mark_bytes.size()) == 0;
  });
}

bool BlockMarks::is_blank(const AVFrame& frame) const {
  return !any_block(frame, codec_, [&](const std::uint8_t* corner) {
    return std::memcmp(corner, frame.data[0], mark_bytes.size()) != 0;
  });
}

bool BlockMarks::follows_damage(const AVFrame& picture) {
  bool found = false;
  std::unique_lock lock(mutex_);
  while (!unchecked_.empty() && unchecked_.begin()->first <= picture.pts) {
    const auto earlier = unchecked_.extract(unchecked_.begin());
    lock.unlock();
    const auto& [frame, is_extra] = earlier.mapped();
    found |= (earlier.key() < picture.pts && is_unfinished(*frame)) || (is_extra && is_blank(*frame));
    lock.lock();
  }
  return found;
}

bool BlockMarks::has_begun(std::int64_t number) {
  const std::lock_guard lock(mutex_);
  return begun_.contains(number);
}

}  // namespace lktrack::video
