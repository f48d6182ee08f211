#pragma once

#include <optional>

#include "core/spool.hpp"
#include "core/tracks.hpp"

namespace lktrack::io {

/// Keeps a clip's observations in a Spool, for the outputs that need a second pass.
class TrackSpool {
 public:
  /// Descriptors are left out unless they are asked for, since only a solve needs them.
  void add(const FrameTracks& frame, bool with_descriptors = false);

  /// Goes to the first frame.
  void rewind() { position_ = 0; }
  std::optional<FrameTracks> next();

 private:
  void read(std::span<std::byte> bytes);

  Spool spool_;
  std::uint64_t position_ = 0;
};

}  // namespace lktrack::io
