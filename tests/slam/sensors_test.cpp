// Rigs, sequences, bearings and pose priors, from a map through an adjustment and back.

#include <catch2/catch.hpp>

#include "slam/mapping/bundle_adjustment.hpp"
#include "slam/mapping/map_editing.hpp"
#include "slam/mapping/problem_selection.hpp"
#include "solving.hpp"
#include "synthetic/rig_shot.hpp"

namespace lktrack::test {
namespace {

/// The shot at its true values. A landmark's track is the index of its point.
Map true_map(const RigShot& shot) {
  Map map;
  map.set_rig({shot.cameras});
  for (const SE3d& pose : shot.body_from_world) {
    Keyframe keyframe;
    keyframe.frame = keyframe.nodal_group = static_cast<int>(map.keyframes.size());
    keyframe.time = keyframe.frame / 30.0;
    keyframe.cam_from_world = pose;
    keyframe.typical_rho = 0.2;
    map.keyframes.push_back(keyframe);
  }
  const auto tracks = observations_of(shot);
  for (int track = 0; track < std::ssize(tracks); ++track) {
    if (tracks[track].size() < 2) continue;
    const Vec3d local = shot.body_from_world[tracks[track][0].frame] * shot.points[track];
    map.add_landmark({normalized(local), 1 / norm(local), tracks[track], track});
  }
  return map;
}

void transform_map(Map& map, const Sim3d& new_from_old) {
  std::vector<Sim3d> poses;
  poses.reserve(map.keyframes.size());
  for (const Keyframe& keyframe : map.keyframes)
    poses.push_back(Sim3d::from(keyframe.cam_from_world) * inverse(new_from_old));
  move_keyframes(map, poses);
}

void adjust_thoroughly(Map& map) {
  const OwnContext own;
  for (int round = 0; round < 2; ++round)
    adjust_all(own.context, map, {.iterations = 30, .tolerance = 1e-9, .min_loss_scale = 20});
}

/// The largest distance from the shot's positions to those of the keyframes from `first` on.
double largest_position_error(const Map& map, const RigShot& shot, int first = 0) {
  double largest = 0;
  for (int k = 0; k < std::ssize(shot.body_from_world); ++k) {
    const double error = norm(map.centre(first + k) - centre_of(shot.body_from_world[k]));
    largest = std::isnan(error) ? HUGE_VAL : std::max(largest, error);
  }
  return largest;
}

}  // namespace

TEST_CASE("a map takes a rig that was calibrated on another body") {
  scene::Rig rig{stereo_cameras()};
  const SE3d right_from_left = rig.cameras[1].cam_from_body;
  for (RigCamera& each : rig.cameras)
    each.cam_from_body = each.cam_from_body * placed({1, 2, 3}, {0.5, 1, 0});
  rig.cameras[0].readout = 0.01;
  Map map;
  map.set_rig(rig);
  CHECK(map.camera.fx == pinhole_camera.fx);
  CHECK(map.readout == 0.01);
  REQUIRE(map.rig().cameras.size() == 2);
  CHECK(norm(log(map.rig().cameras[1].cam_from_body * inverse(right_from_left))) < 1e-12);
  CHECK_THROWS_AS(map.set_rig({}), std::invalid_argument);
}

TEST_CASE("a stereo rig gives a map its true size") {
  RigShot shot = walk_in_room(stereo_cameras(), 8, 1500);
  shot.noise = 0.2;
  Map map = true_map(shot);
  CHECK(map.keyframes[3].landmarks == map.landmarks_seen_by({3}));
  transform_map(map, {{}, {}, 1.4});
  adjust_thoroughly(map);
  CHECK(largest_position_error(map, shot) < 0.005);
  CHECK(map.noise == Approx(0.2).epsilon(0.1));
}

TEST_CASE("a stereo rig measures depths from one keyframe") {
  const RigShot shot = walk_in_room(stereo_cameras(), 1, 600);
  Map map = true_map(shot);
  REQUIRE(map.landmarks.size() > 50);
  for (Landmark& point : map.landmarks) point.inverse_depth = 0.3;
  adjust_thoroughly(map);
  for (const Landmark& point : map.landmarks) {
    CHECK(map.has_depth(point));
    CHECK(norm(map.position(point) - shot.points[point.track]) < 1e-2);
  }
}

TEST_CASE("landmarks behind their anchors follow a move and an adjustment") {
  const RigShot shot = walk_in_room({{equirectangular_camera(2000, 1000), {}}}, 6, 300);
  Map map = true_map(shot);
  const Sim3d moved{from_rotation_vector(Vec3d{0.3, -1, 0.2}), {1, 2, 3}, 2};
  transform_map(map, moved);
  adjust_thoroughly(map);
  const double scale = norm(map.centre(5) - map.centre(0)) / norm(centre_of(shot.body_from_world[5]));
  int behind = 0;
  for (const Landmark& point : map.landmarks) {
    behind += point.bearing[2] < 0 ? 1 : 0;
    CHECK_FALSE(point.is_outlier);
    CHECK(norm(map.position(point) -
               Sim3d{moved.rotation, moved.translation, scale} * shot.points[point.track]) < 0.02);
  }
  CHECK(behind > 100);
}

TEST_CASE("positions in the world place a map, and no keyframe is held against them") {
  const RigShot shot = walk_in_room({{pinhole_camera, {}}}, 10, 1500);
  Map map = true_map(shot);
  for (int k = 0; k < 10; ++k) map.priors.push_back(scene::position_prior(k, map.centre(k), 1e4));
  transform_map(map, {from_rotation_vector(Vec3d{0.05, 0.1, 0}), {0.3, 0, -0.2}, 0.8});
  adjust_thoroughly(map);
  CHECK(largest_position_error(map, shot) < 1e-3);
}

TEST_CASE("a window takes the priors that touch it, with their other ends fixed") {
  Map map;
  map.noise = 0.5;
  map.keyframes.resize(8);
  map.priors = {scene::position_prior(1, {}, 1), scene::rotation_prior(6, 2, {}, 100),
                scene::rotation_prior(3, 2, {}, 1), scene::position_prior(7, {}, 1)};
  map.priors[1].loss_scale = 3;
  const Selection selection = select_problem(OwnContext().context, map, {6, 7}, false);
  const solver::BundleProblem& problem = selection.problem;
  REQUIRE(selection.keyframes == std::vector{2, 6, 7});
  CHECK(problem.frames[0].free == 0);
  CHECK(problem.frames[1].free == free_pose);
  REQUIRE(problem.priors.size() == 2);
  CHECK(problem.priors[0].frame == 1);
  CHECK(problem.priors[0].reference == 0);
  CHECK(problem.priors[0].information(0, 0) == 25);
  CHECK(problem.priors[0].loss_scale == 1.5);
  CHECK(problem.priors[1].frame == 2);
  CHECK_FALSE(problem.priors[1].is_relative());
}

TEST_CASE("priors on rotations alone leave the first keyframe's centre fixed") {
  Map map = true_map(walk_in_room({{pinhole_camera, {}}}, 3, 100));
  const auto first_freedom = [&] {
    return select_problem(OwnContext().context, map, {0, 1, 2}, false).problem.frames[0].free;
  };
  map.priors.push_back(scene::rotation_prior(2, 1, {}, 1));
  CHECK(first_freedom() == 0);
  map.priors.push_back(scene::rotation_prior(2, scene::world_reference, {}, 1));
  CHECK(first_freedom() == free_rotation);
}

TEST_CASE("two sequences with different cameras are adjusted in one map") {
  const RigShot first = walk_in_room(stereo_cameras(), 6, 900);
  RigShot second = walk_in_room({{fisheye_camera, {}}}, 5, 900);
  for (SE3d& pose : second.body_from_world) pose = pose * placed({0.5, 0.4, 1}, {0.1, 0.2, 0});
  Map map = true_map(first), other = true_map(second);
  const SE3d turn = second.body_from_world[1] * inverse(second.body_from_world[3]);
  other.priors.push_back(scene::rotation_prior(3, 1, turn.rotation, 1e4));
  const Sim3d other_from_true{from_rotation_vector(Vec3d{1, 0.5, 0}), {3, 2, 1}, 0.3};
  transform_map(other, other_from_true);

  const Sim3d error{from_rotation_vector(Vec3d{0, 0.02, 0}), {0.05, 0, 0}, 1.05};
  REQUIRE(absorb_sequences(map, other, error * inverse(other_from_true), 1000) == 6);
  CHECK(map.rig().cameras.size() == 3);
  CHECK(map.keyframes[8].sequence == 1);
  CHECK(map.keyframes[8].time == other.keyframes[2].time);
  CHECK(map.keyframes_in_time_order() == std::vector{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10});
  CHECK(map.priors[0].frame == 9);
  CHECK(map.priors[0].reference == 7);

  for (int track = 0; track < 900; ++track) {
    const Landmark *earlier = map.find_landmark(track), *later = map.find_landmark(1000 + track);
    if (earlier == nullptr || later == nullptr) continue;
    Landmark reobservation = *earlier;
    reobservation.observations.push_back(later->observations.front());
    reobservation.observations.push_back(later->observations.back());
    reobservation.track = later->track;
    reobservation.earlier_track = track;
    map.add_landmark(std::move(reobservation));
  }
  CHECK(largest_position_error(map, second, 6) > 0.05);
  adjust_thoroughly(map);
  CHECK(largest_position_error(map, first) < 1e-3);
  CHECK(largest_position_error(map, second, 6) < 1e-3);
}

}  // namespace lktrack::test
