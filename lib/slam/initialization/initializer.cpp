#include "slam/initialization/initializer.hpp"

#include <algorithm>
#include <utility>

#include "slam/frontend/parallax.hpp"
#include "slam/initialization/model_selection.hpp"

namespace lktrack::slam {
namespace {

constexpr int min_start_tracks = 20;
/// The reference moves on when less than this share of its tracks is left.
constexpr double min_shared_share = 0.4;
/// In radians of image motion that rotation does not explain.
constexpr double ample_parallax = 0.04;
/// This much will do once tracks are being lost, or time passes. A wider pair is better while it is to be
/// had: over a short baseline, one wrong motion can fit both the scene and something that moves in it.
constexpr double enough_parallax = 0.012;
constexpr double thinning_share = 0.65;
constexpr int patient_frames = 90;
constexpr double least_parallax_pixels = 0.6;
/// A third view tells apart motions that two views cannot.
constexpr int min_frames_apart = 3;
constexpr std::size_t max_waiting_pairs = 8;
constexpr std::size_t pairs_to_settle = 3;

}  // namespace

Initializer::Initializer(const Context& context, Map blank, int first_frame)
    : context_(context), blank_(std::move(blank)), reference_(first_frame) {}

void Initializer::move_reference(int frame) {
  if (best_.score > 0) waiting_.push_back(best_);
  best_ = {};
  reference_ = frame;
  in_reference_ = context_.frames.keypoints(frame);
  wanted_parallax_ = enough_parallax * blank_.camera.fx;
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
  if (in_reference_.empty()) move_reference(reference_);
  const Keypoints keypoints = context_.frames.keypoints(frame);
  int shared = count_shared_tracks(in_reference_, keypoints);
  while (reference_ < frame &&
         shared < std::max<double>(min_start_tracks, min_shared_share * std::ssize(in_reference_))) {
    const bool is_break = shared == 0;
    move_reference(is_break ? frame : (reference_ + frame + 1) / 2);
    if (is_break || waiting_.size() >= max_waiting_pairs) {
      if (auto map = settle()) return map;
    }
    shared = count_shared_tracks(in_reference_, keypoints);
  }
  if (frame == reference_) return {};

  const double focal = blank_.camera.fx;
  const double parallax = median_parallax(blank_, in_reference_, focal, keypoints, focal);
  if (!std::isfinite(parallax) || parallax < least_parallax_pixels) return {};
  const Pair pair{reference_, frame, parallax * std::sqrt(shared)};
  if (pair.score > best_.score) best_ = pair;
  const bool is_ripe = parallax >= ample_parallax * focal || frame - reference_ >= patient_frames ||
                       shared < thinning_share * static_cast<double>(in_reference_.size());
  if (!is_ripe || parallax < wanted_parallax_ || frame - reference_ < min_frames_apart) return {};
  wanted_parallax_ = 1.5 * parallax;
  return attempt(pair, false);
}

std::optional<Map> Initializer::settle() {
  std::vector<Pair> pairs = std::exchange(waiting_, {});
  if (best_.score > 0) pairs.push_back(std::exchange(best_, {}));
  std::stable_sort(pairs.begin(), pairs.end(),
                   [](const Pair& a, const Pair& b) { return a.score > b.score; });
  if (pairs.size() > pairs_to_settle) pairs.resize(pairs_to_settle);
  for (const Pair& pair : pairs) {
    if (auto map = attempt(pair, true)) return map;
  }
  return {};
}

}  // namespace lktrack::slam
