#include "export/matchmove/matchmove.hpp"

#include <algorithm>
#include <catch2/catch.hpp>

#include "export/undistort.hpp"

namespace lktrack::exports {
namespace {

Solution still_camera(const Camera& lens) {
  Solution solution;
  solution.segments.emplace_back().calibration.camera = lens;
  solution.frames.push_back({0, 0, true, 0, Motion::free, {{}, {1, 2, 3}}, lens.fx});
  solution.landmarks.push_back({0, {4, 5, 6}, {7}});
  return solution;
}

bool mentions(const std::vector<std::string>& warnings, std::string_view words) {
  return std::ranges::any_of(warnings,
                             [&](const std::string& text) { return text.find(words) != std::string::npos; });
}

TEST_CASE("a chosen world keeps its numbers, under a turn that sets it upright") {
  const auto [axis, up] = GENERATE(std::pair{UpAxis::y, Vec3d{0, 1, 0}}, std::pair{UpAxis::z, Vec3d{0, 0, 1}},
                                   std::pair{UpAxis::minus_y, Vec3d{0, -1, 0}});
  Solution solution = still_camera(centred_camera(640, 360, 500));
  solution.segments[0].world = World{axis};
  const Matchmove move = make_matchmove(Scene({"", {}, solution, 0, {}}), false);
  CHECK(norm(move.keys.at(0).world_from_camera.translation - Vec3d{1, 2, 3}) == 0);
  CHECK(norm(move.points.at(0).position - Vec3d{4, 5, 6}) == 0);
  CHECK(norm(rotate_unit(move.y_up_from_world(), up) - Vec3d{0, 1, 0}) < 1e-12);
  CHECK(norm(rotate_unit(move.y_up_from_world(), {1, 0, 0}) - Vec3d{1, 0, 0}) < 1e-12);
}

TEST_CASE("overscan leaves a plate alone that already holds every pixel") {
  Camera lens = centred_camera(641, 360, 500);
  lens.model = CameraModel::opencv;
  lens.distortion[0] = GENERATE(0.0, 0.1);
  const Plate plate = plate_of(still_camera(lens), 0, true);
  CHECK(plate.camera.width == 641);
  CHECK(plate.camera.height == 360);
  CHECK(plate.share_kept == 1);
}

TEST_CASE("one plate holds the corners throughout a zoom") {
  Camera lens = centred_camera(640, 360, 600);
  lens.model = CameraModel::opencv;
  lens.distortion[0] = -0.1;
  Solution solution = still_camera(lens);
  solution.frames[0].focal = lens.fx = lens.fy = 400;
  const Camera plate = plate_of(solution, 0, true).at(400);
  const Vec2d corner = transfer_pixel(lens, plate, {-0.5, -0.5}).value_or(Vec2d{-9, -9});
  CHECK(corner[0] == Approx(0).margin(0.5));
  CHECK(corner[1] == Approx(0).margin(0.5));

  ExportOptions options;
  options.files = {{ExportKind::nuke, {}}, {ExportKind::stmap, {}}};
  CHECK(mentions(plate_warnings(solution, 0, options), "median focal length"));
}

TEST_CASE("the plate of a fisheye near or past 180 degrees is bounded, with a warning") {
  Camera lens = centred_camera(640, 360, 640 / to_radians(GENERATE(155.0, 200.0)));
  lens.model = CameraModel::fisheye;
  const Solution solution = still_camera(lens);
  const Plate plate = plate_of(solution, 0, true);
  CHECK(plate.camera.width == 3 * 640);
  CHECK(plate.camera.height == 3 * 360);
  CHECK(plate.share_kept == Approx(0.75).margin(0.22));

  ExportOptions options;
  options.files = {{ExportKind::stmap, {}}};
  CHECK(plate_warnings(solution, 0, options).empty());
  options.overscan = true;
  CHECK(mentions(plate_warnings(solution, 0, options), "--overscan keeps only"));
}

}  // namespace
}  // namespace lktrack::exports
