#pragma once

#include <deque>
#include <optional>

#include "core/frame.hpp"
#include "video/convert/contrast.hpp"

namespace lktrack::video {

/// Stretches the contrast of dim frames, with a gain and an offset that change slowly. Frames go in and come
/// out in order. Normal and blank ones come out unchanged, and at once. A dim one waits for a few more, which
/// tell a dim shot from a fade.
class ContrastStretch {
 public:
  /// If it is `live`, no frame waits, and a fade is stretched like a dim shot.
  explicit ContrastStretch(bool live = false) : live_(live) {}

  /// `deep` is the frame's luma in more than 8 bits, or null.
  void push(Frame frame, const Luma* deep);

  /// Whether pop() would do better with another frame.
  bool wants_frame() const;

  /// The next frame, or nothing if none is left.
  std::optional<Frame> pop();

  /// The index of the first frame that was changed.
  std::optional<std::int64_t> first_stretched() const { return first_stretched_; }

 private:
  struct Waiting {
    Frame frame;
    Luma luma;
    bool dim = false;
    Contrast contrast;  ///< Measured if it is dim, or if the gain is still on its way back to 1.
  };

  bool stays_dim() const;
  void adapt(const Waiting& next);
  void apply(const Waiting& next) const;

  bool live_;
  std::deque<Waiting> waiting_;
  double gain_ = 1;
  double middle_ = 0;  ///< The level that becomes mid-gray, as far as black and white allow.
  bool was_steady_ = true;
  bool continues_ = false;  ///< The frame before showed a scene, so there may be tracks to keep.
  std::optional<std::int64_t> first_stretched_;
};

}  // namespace lktrack::video
