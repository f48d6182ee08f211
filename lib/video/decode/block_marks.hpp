#pragma once

// Some decoders stop in the middle of a damaged picture and set no flag. The rest of it then shows whatever
// the buffer held before, which depends on the threads. So a buffer is marked all over before it is decoded
// into, and a mark that is still there afterwards gives the damage away.

#include <map>
#include <mutex>
#include <set>

#include "video/av.hpp"

namespace lktrack::video {

/// Whether the decoder can stop in silence, and otherwise writes every pixel.
bool needs_block_marks(AVCodecID codec);

/// The marks in one decoder's buffers. Each buffer's pts is the number of its packet.
class BlockMarks {
 public:
  explicit BlockMarks(AVCodecID codec) : codec_(codec) {}

  /// Takes each new buffer, on any thread. False if memory ran out.
  bool mark(AVFrame& buffer) noexcept;
  bool is_unfinished(const AVFrame& picture) const;
  /// Whether this picture may have copied from an unfinished one that is due only later, or from the blank
  /// that HEVC's decoder puts in the place of a missing one.
  bool follows_damage(const AVFrame& picture);
  /// Whether a recent packet has begun a picture at all.
  bool has_begun(std::int64_t number);

 private:
  struct Buffer {
    AvPointer<AVFrame> frame;
    bool is_extra = false;  ///< Its packet already had one.
  };

  bool is_blank(const AVFrame& frame) const;

  AVCodecID codec_;
  std::mutex mutex_;
  std::multimap<std::int64_t, Buffer> unchecked_;
  std::set<std::int64_t> begun_;
};

}  // namespace lktrack::video
