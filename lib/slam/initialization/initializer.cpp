#include "slam/initialization/initializer.hpp"

#include <algorithm>
#include <utility>

#include "slam/frontend/parallax.hpp"
#include "slam/initialization/model_selection.hpp"

namespace lktrack::slam {

Initializer::Initializer(const Context& context, Map blank, int first_frame)
    : context_(context), blank_(std::move(blank)), reference_(first_frame) {}

void Initializer::move_reference(int frame) {
  if (best_.score > 0) waiting_.push_back(best_);
  best_ = {};
  reference_ = frame;
  in_reference_ = context_.keypoints(frame);
  wanted_parallax_ = context_.options.initialization.enough_parallax * blank_.camera.fx;
}

std::optional<Map> Initializer::attempt(const Pair& pair, bool is_last_resort) {
  ModelSelection result = select_model(context_, blank_, pair.first, pair.last, is_last_resort);
  // What looked like parallax was a wrong lens. With the better one, rotation will not be mistaken again.
  if (result.tripod) {
    blank_ = std::move(*result.tripod);
    best_ = {};
  }
  return std::move(result.map);
}

std::optional<Map> Initializer::consider(int frame) {
  const InitializationOptions& options = context_.options.initialization;
  if (in_reference_.empty()) move_reference(reference_);
  const Keypoints keypoints = context_.keypoints(frame);
  int shared = count_shared_tracks(in_reference_, keypoints);
  while (reference_ < frame &&
         shared < std::max<double>(options.min_start_tracks,
                                   options.min_shared_share * std::ssize(in_reference_))) {
    const bool is_break = shared == 0;
    move_reference(is_break ? frame : (reference_ + frame + 1) / 2);
    if (is_break || waiting_.size() >= options.max_waiting_pairs) {
      if (auto map = settle()) return map;
    }
    shared = count_shared_tracks(in_reference_, keypoints);
  }
  if (frame == reference_) return {};

  const double focal = blank_.camera.fx;
  const double parallax =
      parallax_quantile(blank_, in_reference_, focal, keypoints, focal, options.parallax_quantile);
  if (!std::isfinite(parallax) || parallax < options.least_parallax_pixels) return {};
  const Pair pair{reference_, frame, parallax * std::sqrt(shared)};
  if (pair.score > best_.score) best_ = pair;
  const bool is_ripe = parallax >= options.ample_parallax * focal ||
                       frame - reference_ >= options.patient_frames ||
                       shared < options.thinning_share * static_cast<double>(in_reference_.size());
  if (!is_ripe || parallax < wanted_parallax_ || frame - reference_ < options.min_frames_apart) return {};
  wanted_parallax_ = 1.5 * parallax;
  return attempt(pair, false);
}

std::optional<Map> Initializer::settle() {
  const InitializationOptions& options = context_.options.initialization;
  std::vector<Pair> pairs = std::exchange(waiting_, {});
  if (best_.score > 0) pairs.push_back(std::exchange(best_, {}));
  std::stable_sort(pairs.begin(), pairs.end(),
                   [](const Pair& a, const Pair& b) { return a.score > b.score; });
  if (pairs.size() > options.pairs_to_settle) pairs.resize(options.pairs_to_settle);
  for (const Pair& pair : pairs) {
    if (auto map = attempt(pair, true)) return map;
  }
  return {};
}

}  // namespace lktrack::slam
