#include "follow/confidence.hpp"

namespace lktrack::follow {

// A logistic regression on the labelled clips of docs/following.md, with its weights rounded.
float confidence_of(const PointState& state, float tolerance) {
  const float spread = std::log1p(4 * std::sqrt(state.variance) / tolerance);
  const float unanchored = std::log1p(static_cast<float>(state.unanchored));
  const float log_odds =
      state.visible() ? 4.3F - 10 * state.cost - 0.9F * unanchored - 2.5F * spread : -1.1F - 1.1F * spread;
  return 1 / (1 + std::exp(-log_odds));
}

}  // namespace lktrack::follow
