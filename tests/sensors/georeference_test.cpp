#include "world/georeference.hpp"

#include <catch2/catch.hpp>

#include "math/statistics.hpp"
#include "sensors/solved_path.hpp"
#include "world/placement.hpp"

namespace lktrack::test {
namespace {

/// A level camera that looks ahead and down, 40 m up.
SE3d flying(const Vec3d& position, double heading) {
  return {from_rotation_vector(Vec3d{0, heading, 0}) * from_rotation_vector(Vec3d{-0.5, 0, 0}),
          position + Vec3d{0, -40, 0}};
}

SE3d winding(double t) {
  return flying({50 * std::sin(0.15 * t + 0.002 * t * t), -0.2 * t, 5 * t}, 0.02 * t);
}

SE3d straight(double t) {
  return flying({0, 0, 6 * t}, 0);
}

constexpr int last_frame = 899;

GpsLog log_of(const CameraPath& path, const render::GpsModel& model = {}, std::uint32_t seed = 1,
              double first = 0, double last = 30) {
  return {"gps.srt", render::record_gps(path, model, first, last, seed)};
}

Solution placed(const CameraPath& path, const GpsLog& log) {
  Solution solution = solved_path(path, {{0, last_frame, 60}});
  world::georeference(solution, log);
  return solution;
}

/// How far the way from the first frame to the last is from the true one, east, north and up, as a share of
/// it.
double way_error(const Solution& solution, const CameraPath& path) {
  const Vec3d truth = render::east_north_up(path(last_frame / 30.0).translation - path(0).translation);
  return norm(solution.frames[last_frame].world_from_camera.translation -
              solution.frames[0].world_from_camera.translation - truth) /
         norm(truth);
}

std::string doubt_of(const Solution& solution) {
  return solution.segments[0].reasons.empty() ? "" : solution.segments[0].reasons[0].code;
}

}  // namespace

TEST_CASE("fixes with 2 m of noise put a flight east, north and up") {
  std::vector<double> errors, heights;
  for (std::uint32_t seed = 1; seed <= 5; ++seed) {
    const Solution solution = placed(winding, log_of(winding, {}, seed));
    const Segment& segment = solution.segments[0];
    REQUIRE((segment.gps && segment.is_metric && segment.reasons.empty() && solution.warnings.empty()));
    CHECK(segment.gps->horizontal_rmse == Approx(2 * std::sqrt(2)).epsilon(0.1));
    CHECK(segment.gps->origin.latitude == Approx(46.5).margin(1e-5));
    heights.push_back(std::abs(segment.gps->origin.height - 840));
    CHECK(norm(solution.frames[0].world_from_camera.translation) < 0.01);
    errors.push_back(way_error(solution, winding));
  }
  CHECK(median(errors) < 0.005);
  CHECK(median(heights) < 0.5);
}

TEST_CASE("wild fixes do not move the fit") {
  GpsLog log = log_of(winding);
  for (std::size_t i = 0; i < log.fixes.size(); i += 10)
    log.fixes[i].position.latitude += i % 20 == 0 ? 0.05 : 0.0005;
  const Solution solution = placed(winding, log);
  CHECK(way_error(solution, winding) < 0.01);
  CHECK(solution.segments[0].gps->fixes - solution.segments[0].gps->inliers == 30);
}

TEST_CASE("a flight that is too straight or too short says so") {
  const Solution line = placed(straight, log_of(straight));
  CHECK(doubt_of(line) == "gps_straight");
  CHECK(way_error(line, straight) < 0.01);
  CHECK(WorldError(line, straight).tilt_degrees < 2);

  const CameraPath hop = [](double t) { return winding(t / 100); };
  const Solution spot = placed(hop, log_of(hop));
  CHECK(mentions(spot, "the flight is too short"));
  CHECK((!spot.segments[0].is_metric && !spot.segments[0].gps));
}

TEST_CASE("GPS keeps the scale and the up that other sensors gave") {
  Solution solution = solved_path(straight, {{0, last_frame, 1}});
  const Quaterniond z_up =
      from_rotation_vector(Vec3d{0, 0, 2}) * from_rotation_vector(Vec3d{to_radians(-90), 0, 0});
  world::move_segment(solution, 0, {z_up * straight(0).rotation, {}, 1.004});
  solution.segments[0].is_metric = true;
  solution.segments[0].up_sigma_deg = 0.1;
  world::georeference(solution, log_of(straight));
  CHECK(doubt_of(solution).empty());
  CHECK(way_error(solution, straight) < 0.01);
  CHECK(norm(solution.frames[600].world_from_camera.translation -
             solution.frames[0].world_from_camera.translation) == Approx(1.004 * 120).epsilon(1e-4));
  CHECK(WorldError(solution, straight).tilt_degrees < 0.2);
}

TEST_CASE("a clip is found in a longer track by its shape, if that is unique") {
  const Solution found =
      placed(winding, log_of(winding, {.offset = 1.7e9, .rate = 1, .noise = 0.5}, 1, -20, 45));
  REQUIRE(found.segments[0].gps);
  CHECK(found.segments[0].gps->clock.offset == Approx(20).margin(0.3));

  GpsLog line = log_of(straight, {.offset = 1.7e9, .rate = 1}, 1, -20, 45);
  CHECK(mentions(placed(straight, line), "as --gps-offset"));
  line.offset = 20;
  CHECK(placed(straight, line).segments[0].gps->origin.latitude == Approx(46.5).margin(2e-5));
}

TEST_CASE("a log that is not the flight's is never taken in silence") {
  const CameraPath other = [](double t) {
    return flying({80 * std::sin(0.4 * t), 0, 70 * std::cos(0.3 * t)}, 0);
  };
  CHECK(mentions(placed(winding, log_of(other)), "check that the log is this clip's"));

  GpsLog swapped = log_of(winding, {.origin = {10, 12, 0}});
  for (GpsFix& fix : swapped.fixes) std::swap(fix.position.latitude, fix.position.longitude);
  CHECK(doubt_of(placed(winding, swapped)) == "gps_misfit");
}

}  // namespace lktrack::test
