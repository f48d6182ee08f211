#include <algorithm>
#include <catch2/catch.hpp>
#include <random>

#include "export/level.hpp"
#include "export/views.hpp"

namespace lktrack::exports {
namespace {

/// A camera 1.5 above the floor y = 0, tilted down and rolled, that moves along x before a wall.
struct Corridor {
  explicit Corridor(bool with_floor) {
    solution.segments.emplace_back();
    std::mt19937 random(2);
    std::uniform_real_distribution<double> unit_range(0, 1);
    for (int i = 0; i < 900; ++i) {
      const double u = unit_range(random), v = unit_range(random), noise = 0.01 * (unit_range(random) - 0.5);
      const Vec3d on_floor{8 * u - 3, noise, 2 + 4 * v}, on_wall{8 * u - 3, -3 * v, 6 + noise};
      solution.landmarks.push_back({0, with_floor && i % 3 == 0 ? on_floor : on_wall, {i}});
    }
    for (int frame = 0; frame < 100; ++frame) {
      const SE3d pose{from_rotation_vector(Vec3d{-0.3, 0, 0.05}),
                      {frame < 50 ? 0 : 0.04 * (frame - 50), -1.5, 0}};
      solution.frames.push_back({frame, 0, true, 0, Motion::free, pose});
    }
  }

  Scene scene() const { return Scene({"", clip, solution, 0, warnings}); }

  video::ClipInfo clip;
  Solution solution;
  std::vector<std::string> warnings;
};

TEST_CASE("a floor is found and put at height zero") {
  const Levelling levelling = level_scene(Corridor(true).scene());
  CHECK(levelling.found_floor);
  CHECK(to_degrees(angle_between(rotate_unit(levelling.upright_from_world.rotation, {0, -1, 0}), {0, 0, 1})) <
        0.1);
  CHECK(norm(levelling.upright_from_world * Vec3d{0, -1.5, 0} - Vec3d{0, 0, 1.5}) < 0.01);
}

TEST_CASE("the foot of a wall is not a floor") {
  const Levelling levelling = level_scene(Corridor(false).scene());
  CHECK_FALSE(levelling.found_floor);
  CHECK(rotate_unit(levelling.upright_from_world.rotation, {0, -1, 0})[2] > 0.9);
}

TEST_CASE("views are spread by motion and not by time") {
  const Corridor corridor(true);
  const std::vector<int> stretches = split_by_motion(corridor.scene(), 10);
  CHECK(stretches[50] == 0);
  CHECK(stretches.back() == 9);
  for (int stretch = 1; stretch < 10; ++stretch)
    CHECK(std::ranges::count(stretches, stretch) == Approx(5).margin(1));
  CHECK(split_by_motion(corridor.scene(), 80).back() == 79);
  CHECK(split_by_motion(corridor.scene(), 500).back() == 99);
}

TEST_CASE("views stay spread after a cut within the segment") {
  Corridor corridor(true);
  for (FramePose& pose : corridor.solution.frames)
    pose.world_from_camera.translation[0] =
        0.01 * static_cast<double>(pose.frame) + (pose.frame < 40 ? 0 : 3);
  const std::vector<int> stretches = split_by_motion(corridor.scene(), 10);
  CHECK(stretches[40] == stretches[39] + 1);
  for (int stretch = 0; stretch < 10; ++stretch) {
    const bool touches_cut = stretch == stretches[39] || stretch == stretches[40];
    CHECK(std::ranges::count(stretches, stretch) >= (touches_cut ? 1 : 10));
  }
  CHECK(split_by_motion(corridor.scene(), 1).back() == 0);
}

TEST_CASE("the undistorted picture is as wide as it can be without a border") {
  Camera lens = centred_camera(640, 360, 400);
  CHECK(inscribed_pinhole(lens).fx == 400);
  lens.model = GENERATE(CameraModel::opencv, CameraModel::fisheye);
  lens.distortion[0] = GENERATE(-0.15, 0.1);
  lens.cx += 9;
  const Camera pinhole = inscribed_pinhole(lens);
  double nearest_to_edge = INFINITY;
  for (int x = 0; x < 640; ++x) {
    for (int y = 0; y < 360; y += x % 639 == 0 ? 1 : 359) {
      const Vec2d seen = transfer_pixel(pinhole, lens, {1.0 * x, 1.0 * y}).value_or(Vec2d{-99, -99});
      nearest_to_edge = std::min({nearest_to_edge, seen[0], seen[1], 639 - seen[0], 359 - seen[1]});
    }
  }
  CHECK(nearest_to_edge == Approx(0).margin(0.6));
}

}  // namespace
}  // namespace lktrack::exports
