#pragma once

#include <optional>

#include "slam/context.hpp"

namespace lktrack::slam {

struct ModelSelection {
  std::optional<Map> map;  ///< Two keyframes and their points, if the frames show translation.
  std::optional<Map>
      tripod;  ///< Otherwise, if rotation explains them: an empty map with the camera that does.
};

/// Tries to start a map from frames `first` and `last`. Each motion that the pair allows is adjusted with
/// some frames between, and so is pure rotation. The best motion must clearly beat rotation, and unless
/// `is_last_resort`, the other motions too. `blank` gives the camera to begin with.
ModelSelection select_model(const Context& context, const Map& blank, int first, int last,
                            bool is_last_resort);

}  // namespace lktrack::slam
