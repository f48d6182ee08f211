#include "planar/prediction.hpp"

#include <opencv2/calib3d.hpp>

namespace lktrack::planar {
namespace {

/// An affine map from many moves, and a similarity from few. OpenCV's RANSAC has a fixed seed.
std::optional<Homography> fit_motion(const std::vector<Move>& moves, double tolerance) {
  if (moves.size() < 3) return {};
  std::vector<cv::Point2f> from, to;
  for (const Move& move : moves) {
    from.emplace_back(move.from[0], move.from[1]);
    to.emplace_back(move.to[0], move.to[1]);
  }
  constexpr int draws = 100, refinements = 3;
  const cv::Mat affine =
      moves.size() >= 12
          ? cv::estimateAffine2D(from, to, cv::noArray(), cv::RANSAC, tolerance, draws, 0.99, refinements)
          : cv::estimateAffinePartial2D(from, to, cv::noArray(), cv::RANSAC, tolerance, draws, 0.99,
                                        refinements);
  if (affine.empty()) return {};
  Homography motion = Homography::eye();
  std::copy_n(affine.ptr<double>(), 6, motion.val);
  return motion;
}

}  // namespace

std::vector<Move> moves_between(const FrameTracks& before, const FrameTracks& after, double scale,
                                const Lens& lens) {
  std::vector<Move> moves;
  auto old = before.observations.begin();
  for (const Observation& seen : after.observations) {
    while (old != before.observations.end() && old->track_id < seen.track_id) ++old;
    if (old == before.observations.end() || old->track_id != seen.track_id) continue;
    moves.push_back({seen.track_id, lens.to_ideal(Point{old->x, old->y} * scale),
                     lens.to_ideal(Point{seen.x, seen.y} * scale)});
  }
  return moves;
}

std::optional<Homography> motion_on(const Quad& plane, const std::vector<Move>& moves,
                                    const std::vector<std::int64_t>& strays, double tolerance) {
  std::vector<Move> on;
  for (const Move& move : moves)
    if (distance_outside(plane, move.from) < 2 * tolerance &&
        !std::ranges::binary_search(strays, move.track_id))
      on.push_back(move);
  return fit_motion(on, tolerance);
}

std::optional<Homography> motion_around(const Quad& plane, const std::vector<Move>& moves, double tolerance) {
  std::vector<std::pair<double, std::size_t>> distances;
  for (std::size_t i = 0; i < moves.size(); ++i)
    if (const double distance = distance_outside(plane, moves[i].from); distance > 0)
      distances.emplace_back(distance, i);
  std::ranges::sort(distances);
  distances.resize(std::min<std::size_t>(distances.size(), 40));
  std::vector<Move> nearest;
  nearest.reserve(distances.size());
  for (const auto& [distance, i] : distances) nearest.push_back(moves[i]);
  return fit_motion(nearest, tolerance);
}

std::vector<std::int64_t> find_strays(const std::vector<Move>& moves, const Homography& motion,
                                      double tolerance) {
  std::vector<std::int64_t> strays;
  for (const Move& move : moves)
    if (length(transfer(motion, move.from) - move.to) > tolerance) strays.push_back(move.track_id);
  return strays;
}

}  // namespace lktrack::planar
