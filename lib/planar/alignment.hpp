#pragma once

#include "planar/target.hpp"

namespace lktrack::planar {

/// How much of one role's evidence agrees with a pose.
struct Support {
  double agreeing = 0;
  double visible = 0;

  double share() const { return visible > 0 ? agreeing / visible : 0; }
};

/// What one frame says of one patch.
struct Reading {
  std::optional<Match> match;  ///< Nothing if it is hidden.
  double agreement = 0;        ///< With the pose, from 0 to 1.
};

/// A pose of the plane in one frame, and the reasons to believe it. They come from the finest level that
/// bears it out, which is a coarse one in a blurred or distant view.
struct Alignment {
  Homography pose;  ///< Ideal pixels from the plane's coordinates.
  Support inner, margin, outline;
  double evidence = 0;  ///< All that agrees on the richest level, with the margin at its lower weight.
  double strength = 0;  ///< The evidence as a multiple of what chance could give. Over 1, the plane is seen.
  double content_strength = 0;  ///< The part of that which is not the outline's.
  double deviation = std::numeric_limits<double>::infinity();  ///< The corners' RMS error in pixels.
  std::vector<std::vector<Reading>> readings{};                ///< By level and patch.
};

/// Which patches take part.
enum class Parts : std::uint8_t { all, frame };

/// While the shutter was open, the plane went `share` of the way that it has come from the pose `before`.
struct MotionBlur {
  Homography before = Homography::eye();
  double share = 0;
};

/// Aligns frames with the key frame, and learns which patches can be relied on.
class Aligner {
 public:
  Aligner(const Target& target, const View& key, const Lens& lens, const Options& options);

  /// Coarse to fine from level `top`, on which the start must be right to about two samples.
  Alignment align(const View& view, const Homography& start, int top, Parts parts,
                  const MotionBlur& blur = {}) const;

  /// By the outline and the margin alone. Each side is looked for well beyond the start.
  Alignment align_frame(const View& view, const Homography& start) const;

  /// Of several blurs, the one under which the key frame looks most like the view.
  std::size_t choose_blur(const View& view, const Homography& pose, std::span<const MotionBlur> blurs) const;

  /// The RMS length of a blur at the corners, in the finest level's samples.
  double blur_length(const Homography& pose, const MotionBlur& blur) const;

  int top_level() const { return static_cast<int>(target_.levels.size()) - 1; }

  /// From a frame that was solved.
  void learn(const Alignment& alignment);

 private:
  std::vector<Patch> blurred(int level, const Homography& pose, const MotionBlur& blur) const;
  std::vector<Reading> read(std::span<const Patch> patches, int level, const Warp& warp, Parts parts) const;
  Alignment align_level(std::span<const Patch> patches, int level, const Warp& start, Parts parts,
                        std::vector<Reading>& readings) const;

  const Target& target_;
  const View key_;
  const Lens& lens_;
  const Options& options_;
  std::vector<std::vector<double>> trust_;  ///< By level and patch, as are the edges' latest banks.
  std::vector<std::vector<Banks>> banks_;
};

}  // namespace lktrack::planar
