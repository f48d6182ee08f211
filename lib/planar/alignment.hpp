#pragma once

#include "planar/target.hpp"

namespace lktrack::planar {

/// A number for each patch of each level.
using PatchValues = std::vector<std::vector<float>>;

/// How much of one role's evidence agrees with a pose.
struct Support {
  double agreeing = 0;
  double visible = 0;

  double share() const { return visible > 0 ? agreeing / visible : 0; }
};

/// A pose of the plane in one frame, and the reasons to believe it. They come from the finest level that
/// bears it out, which is a coarse one in a blurred or distant view.
struct Alignment {
  Homography pose;  ///< Ideal pixels from the plane's coordinates.
  Support inner, margin, outline;
  double evidence = 0;  ///< All that agrees, with the margin at its lower weight.
  double strength = 0;  ///< The evidence as a multiple of what chance could give. Over 1, the pose holds.
  double deviation =
      std::numeric_limits<double>::infinity();  ///< The corners' estimated RMS error in pixels.
  PatchValues agreement{};                      ///< From 0 to 1, and negative for a patch that was not seen.
};

/// Which patches take part.
enum class Parts : std::uint8_t { all, frame };

/// Aligns frames with the key frame, and learns which patches can be relied on.
class Aligner {
 public:
  Aligner(const Target& target, const Lens& lens, const Options& options);

  /// Coarse to fine from level `top`, on which the start must be right to about two samples.
  Alignment align(const View& view, const Homography& start, int top, Parts parts) const;

  int top_level() const { return static_cast<int>(target_.levels.size()) - 1; }

  /// From a frame that was solved.
  void learn(const Alignment& alignment);

 private:
  Alignment align_level(const View& view, const Homography& start, int level, Parts parts,
                        std::vector<float>& agreement) const;

  const Target& target_;
  const Lens& lens_;
  const Options& options_;
  PatchValues trust_;
};

}  // namespace lktrack::planar
