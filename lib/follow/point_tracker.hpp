#pragma once

#include <optional>
#include <vector>

#include "follow/blob.hpp"
#include "follow/occlusion_watch.hpp"

namespace lktrack::follow {

/// What the present frame has shown about the frames before it.
struct Revision {
  Vec2 jump;  ///< If the point was found again: by how much its hidden path had missed it.
  /// If the point had moved onto an occluder: where it really was, in the frames up to the previous one.
  std::vector<Vec2> path;
};

/// Follows one point away from one key. Each frame takes a `propose`, any number of `consider` and a
/// `commit`.
class PointTracker {
 public:
  /// The options must outlive it.
  PointTracker(const Pyramid& image, const Vec2& at, const Options& options);

  void propose(const Pyramid& previous, const Pyramid& image, const Flow& flow);
  /// Looks for the key at a pose that another point suggests.
  void consider(const Pyramid& image, const Pose& hint);
  void commit(const Pyramid& image, const Flow& flow);

  const PointState& state() const { return next_; }
  const Revision& revision() const { return revision_; }
  bool is_sure() const {
    return next_.evidence == Evidence::key && next_.cost < options_.following.sure_cost;
  }

 private:
  struct LaterView {
    View view;
    int born = 0;  ///< The point's age then.
  };

  // point_tracker.cpp: from one frame to the next.
  bool is_rigid() const;
  bool holds(const Match& match) const;
  float reach() const;
  float surprise(const Vec2& at) const;
  bool may_be_twin(const Match& match) const;
  Match match_last_sight(const Pyramid& image) const;
  bool take_anchor(const Pyramid& image, const Match& direct, const Match* chained, const Pose& likely);
  void continue_path(const Pyramid& previous, const Pyramid& image);
  void watch_for_occluder(const Pyramid& previous, const Pyramid& image, const Flow& flow);
  void take(const Match& match, Evidence evidence);
  void learn_costs();
  void renew_views(const Pyramid& image);

  // point_finding.cpp: after a loss.
  bool is_unmistakable(const Match& match) const;
  bool take_if_found(const Pyramid& image, const Match& match, Evidence evidence, float rival_cost);
  void take_found(const Match& match, Evidence evidence);
  void look_for_blob(const Pyramid& image);
  bool look_where_carried(const Pyramid& image);
  void search_around(const Pyramid& image);
  void find_again(const Pyramid& image);

  const Options& options_;
  View key_;
  Twin twin_;
  std::optional<Blob> blob_;
  std::vector<LaterView> later_;
  std::optional<View> last_sight_;  ///< Made only when the key is in doubt.
  MotionModel motion_;
  std::optional<OcclusionWatch> watch_;

  PointState now_, next_;
  Expectation expected_;
  Revision revision_;
  bool rolled_back_ = false;  ///< The watch has replaced `motion_` by one that has taken this step.

  float recent_cost_ = 0;      ///< A running mean of the costs of the stored views.
  float lasting_cost_ = 0.2F;  ///< A slower one, of the key's alone.
  int age_ = 0;                ///< The frames since the key.
  int hidden_ = 0;             ///< The frames since it was seen.
  int searches_ = 0;           ///< Since it was lost.
};

}  // namespace lktrack::follow
