#include <algorithm>

#include "follow/point_tracker.hpp"

namespace lktrack::follow {
namespace {

/// What a match adds to its cost by having no texture, since plain patches match anywhere.
constexpr float plain_penalty = 0.3F;
constexpr float twin_margin = 0.04F;  ///< Noise alone moves a cost by less.

/// The shapes that searches try in turn: that of the key, larger, smaller, and turned by 25° each way.
Mat2 shape_variant(const Mat2& carried, int turn) {
  constexpr float zoom = 1.35F, c = 0.906F, s = 0.423F;
  const std::array<Mat2, 6> shapes = {Mat2::eye(),
                                      carried * zoom,
                                      carried * (1 / zoom),
                                      Mat2::eye(),
                                      Mat2(c, -s, s, c) * carried,
                                      Mat2(c, s, -s, c) * carried};
  const Mat2& shape = shapes[turn % shapes.size()];
  return is_plausible(shape) ? shape : carried;
}

}  // namespace

/// Whether a match of the key is good enough wherever it lies: nothing else in the key's frame came close.
bool PointTracker::is_unmistakable(const Match& match) const {
  return match.cost < std::min(options_.finding.found_cost, 0.6F * (twin_.cost - twin_margin)) &&
         match.middle_cost < 0.12F && match.texture > 0.8F;
}

void PointTracker::take_found(const Match& match, Evidence evidence) {
  revision_.jump += match.pose.at - next_.pose.at;
  take(match, evidence);
}

bool PointTracker::take_if_found(const Pyramid& image, const Match& match, Evidence evidence,
                                 float rival_cost) {
  const bool by_key = evidence == Evidence::key;
  const float distance = square(match.pose.at - next_.pose.at);
  const float deviations = std::sqrt(distance / (4 + next_.variance));
  const bool unique = deviations < 1 || rival_cost > 1.5F * match.cost + 0.03F;
  if (!unique || !image.contains(match.pose.at)) return false;

  // The more places there were to choose from, the better the best of them fits by chance.
  const float chance = 0.03F * std::log1p(square(deviations)) + 0.02F * std::log1p(distance / 4) +
                       0.02F * std::log1p(next_.variance / 4);
  const float plain = (1 - match.texture) * (by_key && distance < 4 ? plain_penalty / 3 : plain_penalty);
  const float handicap = (by_key ? 0 : 0.05F) + (next_.visible() ? 0.05F : 0);
  const bool own_place = deviations < 3 && distance < square(std::max(twin_.distance / 2, 3.0F));
  const bool no_twin = own_place || match.cost < twin_.cost - twin_margin;
  const float limit = options_.finding.found_cost;
  const bool likely = match.cost + chance + plain + handicap < limit && match.middle_cost < limit && no_twin;
  if (!likely && !(by_key && is_unmistakable(match))) return false;
  take_found(match, evidence);
  return true;
}

void PointTracker::look_for_blob(const Pyramid& image) {
  // One of many spots on a surface is told from the others by its patch.
  if (!blob_ || (!blob_->is_alone() && motion_.carry_error() < 2)) return;
  const Blob& blob = *blob_;
  const float near = blob.radius() + 3 * (now_.visible() ? expected_.error : std::sqrt(next_.variance));
  const float reach = blob.is_alone() ? near + 30.0F * (2 + hidden_) : near;
  if (!image.contains(expected_.pose.at, std::min(reach, options_.finding.widest_search))) return;

  std::vector<Match> spots = blob.find(image, expected_.pose, reach);
  const auto score = [&](const Match& spot) {
    return spot.cost + 0.08F * std::log1p(square((spot.pose.at - expected_.pose.at) / near));
  };
  std::ranges::stable_sort(spots, {}, score);
  if (spots.empty() || score(spots[0]) > options_.finding.blob_cost) return;
  if (spots.size() > 1 && score(spots[1]) < score(spots[0]) + 0.1F) return;
  const Match& spot = spots[0];
  // Where both agree, the key is the more precise.
  if (next_.evidence == Evidence::key && length(next_.pose.at - spot.pose.at) < 0.3F * blob.radius()) return;
  if (next_.visible() && spot.cost > 0.4F) return;
  now_.visible() ? take(spot, Evidence::blob) : take_found(spot, Evidence::blob);
}

bool PointTracker::look_where_carried(const Pyramid& image) {
  if (!image.contains(next_.pose.at, 4)) return false;
  const auto fits = [&](const View& view, Evidence evidence) {
    return take_if_found(image, view.match(image, next_.pose, Start::near), evidence, no_match);
  };
  if (fits(key_, Evidence::key) || (!later_.empty() && fits(later_.back().view, Evidence::later_view)))
    return true;
  if (is_rigid() || hidden_ >= options_.finding.grace_frames) return false;
  Match chained = match_last_sight(image);
  if (chained.cost + surprise(chained.pose.at) > 0.4F || !image.contains(chained.pose.at)) return false;
  chained.variance += next_.variance;
  take_found(chained, Evidence::previous_frame);
  return true;
}

/// One search is all that a frame can afford. In turn they try a later view, another shape, a later view
/// again, and the widest area.
void PointTracker::search_around(const Pyramid& image) {
  const int turn = searches_++;
  const float sigma = std::sqrt(next_.variance), widest = options_.finding.widest_search;
  if (!image.contains(next_.pose.at, std::min(2 * sigma, widest))) return;
  const bool by_key = turn % 2 == 0 || later_.empty() || next_.visible();
  const View& view = by_key ? key_ : later_[later_.size() - 1 - turn / 2 % later_.size()].view;
  const Pose around{next_.pose.at,
                    turn % 4 == 2 ? shape_variant(next_.pose.shape, turn / 4) : next_.pose.shape};
  const float radius = turn % 4 == 0 && turn > 0 ? widest : std::min(16 + 3 * sigma, widest / 2);

  const std::vector<Match> matches = view.find(image, around, radius, 3);
  if (matches.empty() || matches[0].cost > options_.following.chain_cost) return;
  // The shape needs more than one alignment to settle.
  const Match again = view.match(image, matches[0].pose, Start::far);
  const Match& best = again.cost < matches[0].cost ? again : matches[0];
  float rival_cost = no_match;
  for (std::size_t i = 1; i < matches.size(); ++i)
    if (length(matches[i].pose.at - best.pose.at) > 3) rival_cost = std::min(rival_cost, matches[i].cost);
  take_if_found(image, best, by_key ? Evidence::key : Evidence::later_view, rival_cost);
}

void PointTracker::find_again(const Pyramid& image) {
  const FindingOptions& limits = options_.finding;
  if (!next_.visible()) {
    if (hidden_ > 0 && look_where_carried(image)) return;
    if (hidden_ < limits.eager_frames || hidden_ % limits.search_period == 0) search_around(image);
  } else if (!next_.anchored() && next_.variance > 1 && now_.unanchored % (limits.search_period + 2) == 2) {
    search_around(image);
  }
}

void PointTracker::consider(const Pyramid& image, const Pose& hint) {
  if (!image.contains(hint.at) || !is_plausible(hint.shape)) return;
  const bool keyed = next_.evidence == Evidence::key;
  if (keyed && length(hint.at - next_.pose.at) < 3) return;
  const Match match = key_.match(image, hint, Start::far);
  const float limit = keyed ? 0.7F * next_.cost : options_.finding.hinted_cost;
  if (match.cost + (1 - match.texture) * plain_penalty < limit &&
      match.middle_cost < options_.finding.found_cost && image.contains(match.pose.at))
    take_found(match, Evidence::key);
}

}  // namespace lktrack::follow
