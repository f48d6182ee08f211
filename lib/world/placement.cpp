#include "world/placement.hpp"

#include <fmt/format.h>

#include <Eigen/Eigenvalues>
#include <algorithm>

#include "core/errors.hpp"
#include "math/angles.hpp"
#include "world/floor.hpp"

namespace lktrack::world {
namespace {

struct Point {
  int segment = 0;
  Vec3d position;
};

Point point_of_track(const Solution& solution, std::int64_t track, std::string_view option,
                     std::string_view so) {
  for (const SolvedLandmark& point : solution.landmarks) {
    if (std::ranges::count(point.track_ids, track) > 0) return {point.segment, point.position};
  }
  const auto row = std::ranges::find(solution.residuals, track, &TrackResidual::track_id);
  if (row != solution.residuals.end() && row->position) return {row->segment, *row->position};
  throw UsageError(fmt::format(
      "{}: track {} has no 3D point, so {}; choose a long track on something near that does not move", option,
      track, so));
}

constexpr std::string_view unplaced = "the world stays as it was solved";

/// The least-squares plane, with the cameras above it.
Floor floor_through(const std::vector<Point>& points, const SegmentGeometry& geometry,
                    std::vector<std::string>& warnings) {
  Vec3d mean;
  for (const Point& point : points) mean += point.position / static_cast<double>(points.size());
  Eigen::Matrix3d covariance = Eigen::Matrix3d::Zero();
  for (const Point& point : points) {
    const Vec3d offset = point.position - mean;
    const Eigen::Vector3d column(offset[0], offset[1], offset[2]);
    covariance += column * column.transpose() / static_cast<double>(points.size());
  }
  const Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> axes(covariance);
  const Eigen::Vector3d spread = axes.eigenvalues().cwiseMax(0).cwiseSqrt(),
                        normal = axes.eigenvectors().col(0);
  if (!(spread[1] > 0.01 * spread[2]))
    throw UsageError(
        fmt::format("--ground: the tracks lie on one line, so {}; choose a wide triangle", unplaced));
  // A point's depth is good to about 0.5%, and that tilts a narrow triangle by more than 5°.
  if (spread[1] < 0.03 * geometry.typical_depth)
    warnings.emplace_back(
        "--ground: the tracks are close together or nearly on a line, so the floor may be tilted; choose a "
        "wider triangle");
  if (spread[0] > 0.1 * spread[1])
    warnings.emplace_back(
        "--ground: the tracks do not lie in one plane, so the floor is a compromise between them");
  Vec3d up{normal[0], normal[1], normal[2]};
  double clearance = 0;
  for (const SE3d& pose : geometry.poses) clearance += dot(up, pose.translation - mean);
  if (clearance < 0) up = -up;
  return {up, dot(up, mean)};
}

/// The tracks that the options name.
struct Marks {
  std::vector<Point> ground;
  std::optional<Point> origin;
  std::optional<int> segment;

  Marks(const Solution& solution, const Options& options) {
    const auto locate = [&](std::int64_t track, std::string_view option) {
      const Point point = point_of_track(solution, track, option, unplaced);
      if (segment.value_or(point.segment) != point.segment)
        throw UsageError(fmt::format("{}: track {} is in another segment than the tracks before it, so {}",
                                     option, track, unplaced));
      segment = point.segment;
      return point;
    };
    for (const std::int64_t track : options.ground.value_or(std::vector<std::int64_t>()))
      ground.push_back(locate(track, "--ground"));
    if (options.origin) origin = locate(*options.origin, "--origin");
  }
};

struct Placement {
  SE3d chosen_from_solved;
  World world;
};

Placement plan_placement(const Solution& solution, int segment, const Options& options, const Marks& marks,
                         std::vector<std::string>& warnings) {
  const SegmentGeometry geometry(solution, segment);
  const bool is_marked = marks.segment == segment;
  // A finished job that writes more files may have a world already.
  Placement plan{{}, solution.segments[segment].world.value_or(World())};
  std::optional<Floor> floor;
  if (is_marked && !marks.ground.empty()) floor = floor_through(marks.ground, geometry, warnings);
  if (options.ground && options.ground->empty()) {
    if (const std::optional<Floor> rough = find_floor(geometry)) floor = sharpen_floor(geometry, *rough);
  }
  if (options.ground || options.up) {
    const bool is_level = !options.ground && plan.world.up != UpAxis::minus_y;
    const SE3d z_up = is_level ? SE3d{z_up_from(plan.world.up), {}} : upright_from_world(geometry, floor);
    plan.world = {options.up.value_or(UpAxis::z), is_level ? plan.world.has_ground : floor.has_value()};
    plan.chosen_from_solved = SE3d{conjugate(z_up_from(plan.world.up)), {}} * z_up;
  }
  if (is_marked && marks.origin) {
    const Vec3d origin = plan.chosen_from_solved * marks.origin->position;
    plan.chosen_from_solved.translation -= origin;
    const double height = rotate_unit(z_up_from(plan.world.up), origin)[2];
    if (plan.world.has_ground && std::abs(height) > 0.02 * geometry.typical_depth) {
      plan.world.has_ground = false;
      warnings.push_back(fmt::format(
          "--origin: the track is not on the floor, so the floor is level but lies at height {:.3g}",
          -height));
    }
  }
  if (options.ground && options.ground->empty() && !floor) {
    warnings.push_back(fmt::format(
        "--ground auto found no floor in segment {}, so up is judged from how the camera was held; {}",
        segment,
        geometry.points.empty() ? "a camera that does not travel gives no 3D points"
                                : "pick three tracks on the floor in the --report"));
  }
  return plan;
}

}  // namespace

void move_segment(Solution& solution, int segment, const Sim3d& motion) {
  const auto moved = [&](const Vec3d& point) { return motion * point + Vec3d{}; };  // Never −0.
  for (FramePose& row : solution.frames) {
    if (!row.solved || row.segment != segment) continue;
    SE3d& pose = row.world_from_camera;
    pose = {motion.rotation * pose.rotation, moved(pose.translation)};
  }
  for (SolvedLandmark& point : solution.landmarks) {
    if (point.segment == segment) point.position = moved(point.position);
  }
  for (TrackResidual& row : solution.residuals) {
    if (row.position && row.segment == segment) row.position = moved(*row.position);
  }
}

int apply_scale(Solution& solution, const ScaleReference& reference) {
  constexpr std::string_view unscaled = "the scale stays arbitrary";
  const Point first = point_of_track(solution, reference.first_track, "--scale", unscaled);
  const Point second = point_of_track(solution, reference.second_track, "--scale", unscaled);
  const double distance = norm(first.position - second.position);
  if (second.segment != first.segment || distance == 0) {
    throw UsageError(fmt::format("--scale: tracks {} and {} are {}, so {}", reference.first_track,
                                 reference.second_track,
                                 distance == 0 ? "one point" : "in different segments", unscaled));
  }
  move_segment(solution, first.segment, {{}, {}, reference.metres / distance});
  solution.segments[first.segment].is_metric = true;
  solution.segments[first.segment].scale_sigma.reset();
  return first.segment;
}

void place(Solution& solution, const Options& options, int exported, std::vector<std::string>& warnings) {
  if (!options.ground && !options.origin && !options.up) return;
  const Marks marks(solution, options);
  std::vector<std::optional<Placement>> plans(solution.segments.size());
  for (int segment = 0; segment < std::ssize(plans); ++segment) {
    const bool is_marked = marks.segment == segment;
    if (solution.segments[segment].solved_frames == 0 || !(options.ground || options.up || is_marked))
      continue;
    std::vector<std::string> unheard;
    plans[segment] = plan_placement(solution, segment, options, marks,
                                    segment == exported || is_marked ? warnings : unheard);
  }
  for (int segment = 0; const std::optional<Placement>& plan : plans) {
    if (plan) {
      move_segment(solution, segment, Sim3d::from(plan->chosen_from_solved));
      solution.segments[segment].world = plan->world;
      if (options.ground) solution.segments[segment].up_sigma_deg.reset();
    }
    ++segment;
  }
  if (marks.segment && marks.segment != exported) {
    warnings.push_back(fmt::format(
        "--ground and --origin place only the segment of their tracks; add --segment {} to export it",
        *marks.segment));
  }
}

}  // namespace lktrack::world
