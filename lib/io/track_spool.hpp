#pragma once

#include <cstdio>
#include <memory>
#include <optional>

#include "core/tracks.hpp"

namespace lktrack::io {

/// Keeps a clip's observations in an unnamed file in $TMPDIR, for the outputs that need a second pass.
/// Failures are OutputErrors.
class TrackSpool {
 public:
  TrackSpool();

  void add(const FrameTracks& frame);

  /// Goes to the first frame. Nothing may be added after this.
  void rewind();
  std::optional<FrameTracks> next();

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

}  // namespace lktrack::io
