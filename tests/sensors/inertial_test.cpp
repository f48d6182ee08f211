#include <catch2/catch.hpp>

#include "sensors/solved_path.hpp"
#include "slam/inertial/fusion.hpp"

namespace lktrack::test {
namespace {

Quaterniond swaying(double t) {
  return from_rotation_vector(
      Vec3d{0.15 * std::sin(2.3 * t), 0.3 * std::sin(1.1 * t + 0.1 * t * t), 0.1 * std::sin(3.1 * t + 1)});
}

SE3d by_hand(double t) {
  return {swaying(t),
          {0.6 * std::sin(1.7 * t), 0.2 * std::sin(2.9 * t), 0.3 * t + 0.3 * std::sin(2.1 * t + 2)}};
}

struct Recording {
  explicit Recording(CameraPath camera = by_hand, const render::ImuModel& imu = {}, double first = -0.5,
                     double last = 4.5)
      : path(std::move(camera)),
        model(imu),
        log{"imu.csv", render::record_imu(path, imu, first, last, 1), true} {}

  Solution fused(Solution solution, bool has_cuts = false) const {
    slam::inertial::fuse_imu(solution, log, {}, [=](int) { return has_cuts; });
    return solution;
  }
  Solution fused(const std::vector<SolvedPart>& parts = {{0, 119, 3}}) const {
    return fused(solved_path(path, parts));
  }

  CameraPath path;
  render::ImuModel model;
  ImuLog log;
};

void check_metric(const Solution& solution, const Recording& recording) {
  REQUIRE(solution.segments.size() == 1);
  CHECK(solution.segments[0].is_metric);
  const WorldError error(solution, recording.path);
  CHECK(error.metres < 0.025);
  CHECK(error.degrees < 0.1);
  CHECK(error.tilt_degrees < 0.5);
}

}  // namespace

TEST_CASE("an IMU shows its own offset and mounting, and gives metres and up") {
  const Recording recording(by_hand, {.offset = GENERATE(0.0, -0.0243, 0.31)});
  const Solution solution = recording.fused();
  check_metric(solution, recording);
  CHECK(solution.imu->clock.offset == Approx(recording.model.offset).margin(0.001));
  CHECK(to_degrees(angle_between(solution.imu->camera_from_imu, recording.model.camera_from_imu.rotation)) <
        0.1);
  CHECK(norm(solution.imu->gyro_bias - recording.model.gyro_bias) < 0.001);
  CHECK(nearest_axes(*solution.imu) == "-y,x,z");
  CHECK(solution.warnings.empty());
}

TEST_CASE("a clip is found in a longer log on another clock") {
  const Solution solution = Recording(by_hand, {.offset = 1.7e9}, -5, 6).fused();
  REQUIRE(solution.imu);
  CHECK(solution.imu->clock.offset == Approx(5).margin(0.001));
}

TEST_CASE("a log in other conventions gives the same path") {
  Recording recording;
  const auto [rate, force, warning] = GENERATE(table<double, double, const char*>(
      {{to_degrees(1), 1, "degrees a second"}, {1, -1, "sign is reversed"}, {-1, -1, ""}}));
  for (ImuSample& sample : recording.log.samples)
    sample = {sample.time, rate * sample.rate, force * sample.force};
  const Solution solution = recording.fused();
  check_metric(solution, recording);
  CHECK((rate < 0 ? solution.imu->is_mirrored : mentions(solution, warning)));
}

TEST_CASE("a given calibration stands, unless the motion contradicts it") {
  Recording recording;
  recording.log.calibration.camera_from_imu = recording.model.camera_from_imu;
  recording.log.calibration.offset = 0.001;
  const Solution right = recording.fused();
  CHECK((right.imu->mounting == Provenance::given && right.imu->clock.offset == 0.001));

  recording.log.calibration.camera_from_imu = inverse(recording.model.camera_from_imu);
  recording.log.calibration.offset = 0.1;
  const Solution wrong = recording.fused();
  check_metric(wrong, recording);
  CHECK((mentions(wrong, "the calibration's mounting is") && mentions(wrong, "not the given 0.1 s")));
}

TEST_CASE("a log that is not the clip's changes nothing, and says so") {
  const Recording other([](double t) { return by_hand(1.9 * t + 11); });
  const Solution before = solved_path(by_hand, {{0, 119, 3}}), after = other.fused(before);
  CHECK(mentions(after, "do not match the camera's"));
  CHECK((!after.imu && !after.segments[0].is_metric && !after.segments[0].world));
  CHECK(norm(after.frames[60].world_from_camera.translation -
             before.frames[60].world_from_camera.translation) == 0);
}

TEST_CASE("steady travel shows up, but no scale") {
  const Recording recording([](double t) { return SE3d{swaying(t), {0.2 * t, 0, 1.5 * t}}; });
  const Solution solution = recording.fused();
  CHECK_FALSE(solution.segments[0].is_metric);
  CHECK(mentions(solution, "the units stay arbitrary"));
  CHECK(WorldError(solution, recording.path).tilt_degrees < 0.5);
}

TEST_CASE("a still camera is levelled only by a given mounting") {
  Recording recording([](double) { return by_hand(1); });
  const std::vector<SolvedPart> still = {{0, 119, 1, Motion::stationary}};
  CHECK(mentions(recording.fused(still), "turns too little"));
  recording.log.calibration.camera_from_imu = recording.model.camera_from_imu;
  const Solution solution = recording.fused(still);
  CHECK_FALSE(solution.segments[0].is_metric);
  CHECK(WorldError(solution, recording.path).tilt_degrees < 1);
}

TEST_CASE("turns about one axis leave the mounting open, so the accelerometer is not used") {
  const Solution solution =
      Recording([](double t) {
        return SE3d{from_rotation_vector(Vec3d{0, 0.3 * std::sin(1.1 * t + 0.2 * t * t), 0}),
                    by_hand(t).translation};
      }).fused();
  CHECK(mentions(solution, "about one axis only"));
  CHECK_FALSE(solution.segments[0].world);
}

TEST_CASE("a path that is in metres already is levelled, and keeps its scale") {
  const Recording recording;
  Solution before = solved_path(by_hand, {{0, 119, 1.005}});
  before.segments[0].is_metric = true;
  const Solution after = recording.fused(before);
  check_metric(after, recording);
  CHECK(norm(after.frames[119].world_from_camera.translation) ==
        Approx(norm(before.frames[119].world_from_camera.translation -
                    before.frames[0].world_from_camera.translation)));
}

TEST_CASE("an IMU joins the segments on both sides of a blackout") {
  Recording recording(by_hand, {}, -0.5, 6.5);
  const std::vector<SolvedPart> parts = {{0, 74, 3}, {105, 179, 0.7}};
  SECTION("in metres, with an accelerometer") {
    const Solution solution = recording.fused(parts);
    check_metric(solution, recording);
    CHECK(solution.segments[0].solved_frames == 180);
    CHECK(solution.imu->carried == std::vector<std::array<std::int64_t, 2>>{{75, 104}});
    CHECK((solution.frames[90].is_carried && solution.segments[0].reasons.empty()));
  }
  SECTION("with a doubt, by the gyro alone") {
    recording.log.has_force = false;
    const Solution solution = recording.fused(parts);
    REQUIRE(solution.segments.size() == 1);
    CHECK(WorldError(solution, by_hand).degrees < 0.1);
    CHECK(solution.segments[0].reasons.at(0).code == "weak_bridge");
    CHECK_FALSE(solution.segments[0].is_metric);
  }
  SECTION("but not if the log has a dropout there") {
    std::erase_if(recording.log.samples,
                  [](const ImuSample& sample) { return std::abs(sample.time - 3) < 0.1; });
    CHECK(recording.fused(parts).segments.size() == 2);
  }
  SECTION("nor across a long loss, or a cut") {
    CHECK(recording.fused({{0, 49, 3}, {130, 179, 0.7}}).segments.size() == 2);
    CHECK(recording.fused(solved_path(by_hand, {{0, 89, 3}, {90, 179, 0.7}}), true).segments.size() == 2);
  }
}

TEST_CASE("a stabiliser's logged turns are taken out before the rates are compared") {
  Recording recording;
  const auto correction = [](double t) {
    return from_rotation_vector(0.05 * Vec3d{std::sin(5 * t), std::sin(7 * t), 0});
  };
  for (int frame = 0; frame < 120; ++frame)
    recording.log.stabiliser.push_back({frame / 30.0, correction(frame / 30.0)});
  CHECK_FALSE(recording.fused().imu->undoes_stabiliser);
  recording.path = [&](double t) { return by_hand(t) * SE3d{conjugate(correction(t)), {}}; };
  const Solution solution = recording.fused();
  check_metric(solution, recording);
  CHECK(solution.imu->undoes_stabiliser);
}

}  // namespace lktrack::test
