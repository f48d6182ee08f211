#pragma once

#include "core/spool.hpp"
#include "video/source.hpp"

namespace lktrack::video {

/// Turns a group of pictures round. The last ones stay in memory and the others wait in a temporary file,
/// since each group costs a decode from a key frame, and memory alone would allow only short ones.
class PictureStack {
 public:
  /// It takes a fifth of `memory`, and twice `memory` on disk if there is plenty of room.
  PictureStack(const ClipInfo& clip, bool has_masks, std::size_t memory);

  std::int64_t capacity() const { return in_memory_ + on_disk_; }

  /// Indices increase, up to `last_index`.
  void push(ColourFrame frame, GrayImage mask, std::int64_t last_index);
  /// False when it is empty.
  bool pop(ColourFrame& frame, GrayImage& mask);

 private:
  struct Entry {
    ColourFrame frame;
    GrayImage mask;
    std::optional<std::uint64_t> offset;  ///< Of the pixels, if they are on disk.
  };

  bool has_masks_;
  std::int64_t in_memory_ = 1;
  std::int64_t on_disk_ = 0;
  std::vector<Entry> entries_;
  std::optional<Spool> spool_;
};

}  // namespace lktrack::video
