#pragma once

#include <optional>
#include <vector>

#include "follow/companions.hpp"
#include "follow/options.hpp"
#include "follow/view.hpp"

namespace lktrack::follow {

/// What places a point in a frame, from the weakest evidence to the strongest.
enum class Evidence : std::uint8_t { none, previous_frame, later_view, key };

struct PointState {
  Pose pose;
  float variance = 0;  ///< Of the position, in px².
  Evidence evidence = Evidence::key;
  float cost = 0;  ///< Of that evidence.
  Vec2 jump;       ///< If the point was found again here: by how much its path so far had missed it.
  float middle_cost = 0;

  bool visible() const { return evidence != Evidence::none; }
};

/// Follows one point away from one key. Each frame takes a `propose`, any number of `consider` and a
/// `commit`.
class PointTracker {
 public:
  PointTracker(const Pyramid& image, const Vec2& at, const Options& options);

  void propose(const Pyramid& previous, const Pyramid& image, const Flow& flow);
  /// Looks for the key at a pose that another point suggests.
  void consider(const Pyramid& image, const Pose& hint);
  void commit(const Pyramid& image, const Flow& flow);

  const PointState& proposal() const { return next_; }
  bool is_sure() const { return next_.evidence == Evidence::key && next_.cost < options_.sure_cost; }

 private:
  bool is_rigid() const;
  bool holds(const Match& match) const;
  float surprise(const Vec2& at) const;
  Match match_previous(const Pyramid& image) const;
  void continue_path(const Pyramid& previous, const Pyramid& image);
  void find_again(const Pyramid& image);
  void take(const Match& match, Evidence evidence);
  void take_found(const Match& match, Evidence evidence);

  Options options_;
  View key_;
  std::vector<View> later_;
  std::optional<View> last_;
  Companions companions_;
  PointState now_, next_;
  Prediction carried_;
  Pose coasted_, expected_;
  Vec2 velocity_, acceleration_;
  float carry_error_ = 0, coast_error_ = 0;
  float usual_cost_ = 0;
  int seen_ = 0, hidden_ = 0, unanchored_ = 0, since_view_ = 0, age_ = 0;
};

}  // namespace lktrack::follow
