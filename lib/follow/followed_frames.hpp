#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/spool.hpp"

namespace lktrack::follow {

/// Where a point is in one frame. A hidden point has a position too, which may lie outside the picture.
struct Estimate {
  float x = 0;
  float y = 0;
  bool visible = false;
  /// The chance that the point can be seen, and is within Options::tolerance of (x, y). It is 1 at a key.
  float confidence = 0;
};

struct FollowedFrame {
  std::int64_t index = 0;
  double time = 0;
  std::vector<Estimate> points;  ///< In the order of the queries.
  /// The homography, row by row, that takes a background pixel of the first frame to its place in this one.
  std::array<double, 9> frame_from_first{1, 0, 0, 0, 1, 0, 0, 0, 1};
};

/// A list of frames with equally many points. All but its last megabyte is in a temporary file.
class FollowedFrames {
 public:
  struct Iterator {
    const FollowedFrames* frames = nullptr;
    std::size_t position = 0;

    FollowedFrame operator*() const { return (*frames)[position]; }
    void operator++() { ++position; }
    bool operator==(const Iterator&) const = default;
  };

  /// Throws OutputError if the file cannot be written.
  void push_back(const FollowedFrame& frame);
  FollowedFrame operator[](std::size_t position) const;

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  Iterator begin() const { return {this, 0}; }
  Iterator end() const { return {this, size_}; }

 private:
  std::size_t size_ = 0;
  std::size_t point_count_ = 0;
  std::optional<Spool> spool_;
  std::vector<std::byte> tail_;
};

}  // namespace lktrack::follow
