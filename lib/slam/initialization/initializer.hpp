#pragma once

#include <optional>

#include "slam/context.hpp"

namespace lktrack::slam {

/// Looks through the frames, one at a time, for the pair to start a map from.
///
/// It measures each frame's parallax against a reference frame, and moves the reference on as their shared
/// tracks thin out. A pair with ample parallax is tried at once. Weaker pairs wait, and the best of them are
/// tried if nothing better comes.
class Initializer {
 public:
  /// `blank` is an empty map with the camera to begin with.
  Initializer(const Context& context, Map blank, int first_frame);

  /// Takes the next frame.
  std::optional<Map> consider(int frame);
  /// Tries the best pairs so far, and forgets them.
  std::optional<Map> settle();

 private:
  struct Pair {
    int first = 0;
    int last = 0;
    double score = 0;
  };

  void move_reference(int frame);
  std::optional<Map> attempt(const Pair& pair, bool is_last_resort);

  Context context_;
  Map blank_;
  int reference_ = 0;
  Keypoints in_reference_;
  double wanted_parallax_ = 0;  ///< In pixels. It rises when an attempt fails.
  Pair best_;                   ///< With this reference.
  std::vector<Pair> waiting_;
};

}  // namespace lktrack::slam
