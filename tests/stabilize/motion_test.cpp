#include <catch2/catch.hpp>

#include "camera/projection.hpp"
#include "stabilize/bounded_smoothing.hpp"
#include "stabilize/measure.hpp"
#include "stabilize/steady_path.hpp"

namespace lktrack::stabilize {
namespace {

constexpr int frame_count = 40;
constexpr double fps = 30;

/// A camera that trembles, and drifts sideways, before a wall at depth 2.
struct WallClip {
  Camera lens = centred_camera(640, 360, 500);
  double readout = 0, pan = 0;
  std::vector<double> times;

  WallClip() {
    for (int i = 0; i < frame_count; ++i) times.push_back(i / fps);
  }

  SE3d pose(double t) const {
    return {from_rotation_vector(
                Vec3d{0.01 * std::sin(17 * t), pan * t + 0.01 * std::sin(13 * t), 0.01 * std::sin(11 * t)}),
            {0.02 * std::sin(15 * t), 0.02 * std::cos(19 * t), 0}};
  }

  Vec2d pixel_of(const Vec3d& point, int frame) const {
    Vec2d pixel{lens.cx, lens.cy};
    for (int round = 0; round < 6; ++round)
      pixel =
          project(lens, inverse(pose(times[frame] + readout * (pixel[1] / (lens.height - 1) - 0.5))) * point);
    return pixel;
  }

  Solution solution() const {
    Solution result;
    result.segments.emplace_back().calibration = {.camera = lens, .readout_seconds = readout};
    for (int i = 0; i < frame_count; ++i)
      result.frames.push_back({i, times[i], true, 0, Motion::free, pose(times[i]), lens.fx});
    return result;
  }

  std::vector<Shot> shots(const Solution& solved, const Options& options,
                          const std::vector<std::int64_t>& cuts = {}) const {
    io::TrackSpool tracks;
    for (int i = 0; i < frame_count; ++i) {
      FrameTracks frame{i, times[i], false, {}, {}};
      for (int id = 0; id < 48; ++id) {
        const int column = id % 8, row = id / 8;
        Vec2d pixel = pixel_of({0.3 * column - 1.05, 0.24 * row - 0.6, 2}, i);
        if (id % 7 == 0) pixel[0] += 3 * i;  // These move by themselves.
        frame.observations.push_back({id, static_cast<float>(pixel[0]), static_cast<float>(pixel[1])});
      }
      tracks.add(frame);
    }
    CameraSetup setup;
    setup.camera = lens;
    setup.readout_seconds = readout;
    std::vector<Shot> all = measure_shots(solved, setup, cuts, tracks);
    for (Shot& shot : all) plan_steady_path(shot, options);
    return all;
  }

  /// Where a point of the wall appears in a steady frame.
  Vec2d steady_pixel(const Shot& shot, const Vec3d& point, int frame) const {
    const Vec2d target = pixel_of(point, frame);
    Vec2d pixel = target;
    for (int round = 0; round < 20; ++round)
      pixel += target - SourceView(shot, shot.frames[frame]).pixel_of(shot.steady_ray(pixel, shot.kept));
    return pixel;
  }

  /// The largest change of velocity of a point near a corner, in pixels a frame. In the source it is over 3.
  double jolt(const Shot& shot) const {
    const auto velocity = [&](int i) {
      const Vec3d point{0.8, 0.5, 2};
      return (steady_pixel(shot, point, i) - steady_pixel(shot, point, i - 1)) /
             ((times[i] - times[i - 1]) * fps);
    };
    double largest = 0;
    for (int i = 3; i + 1 < frame_count; ++i)
      largest = std::max(largest, norm(velocity(i) - velocity(i - 1)));
    return largest;
  }
};

/// How near the steady border comes to the source's outer edge. It is negative if it passes it.
double clearance(const Shot& shot) {
  double least = HUGE_VAL;
  for (const FrameMotion& frame : shot.frames) {
    for (const Vec2d& pixel : border_pixels(shot.lens, 12)) {
      const Vec2d at = SourceView(shot, frame).pixel_of(shot.steady_ray(pixel, shot.kept));
      least = std::min(
          {least, at[0] + 0.5, at[1] + 0.5, shot.lens.width - 0.5 - at[0], shot.lens.height - 0.5 - at[1]});
    }
  }
  return least;
}

TEST_CASE("a bound that is met holds the smoothest path, and one that is not has no effect") {
  // x² + y² + (y − x + 9)² is least at x = 3, y = −3. With x ≤ 1 it is least at y = −4.
  const std::vector<SmoothingTerm> terms = {{0, {-1, 1, 0}, {9, 9, 0, 0, 0, 0}}};
  const std::vector<Vec6d> x =
      smooth_within_bounds(2, terms, {{0, {1, 0, 0, 0, 0, 0}, 1}, {0, {0, 1, 0, 0, 0, 0}, 5}});
  CHECK(norm(x[0] - Vec6d{1, 3, 0, 0, 0, 0}) < 1e-3);
  CHECK(norm(x[1] - Vec6d{-4, -3, 0, 0, 0, 0}) < 1e-3);
}

TEST_CASE("shake goes, whether the solve or the tracks give the motion") {
  WallClip clip;
  clip.lens.model = CameraModel::opencv;
  clip.lens.distortion[0] = -0.1;
  clip.readout = 0.025;
  clip.pan = 0.1;
  Solution solution = clip.solution();
  for (int i = 10; i < 20; ++i) solution.frames[i].solved = false;
  for (int i = 30; i < 35; ++i) solution.frames[i].world_from_camera.translation[0] += i % 2;
  solution.segments[0].reasons = {{"unstable", "", 30, 34}, {"weak_parallax", "", 0, 39}};
  const Shot shot = clip.shots(solution, {.max_crop = 0.2}).at(0);
  for (int i = 1; i < frame_count; ++i)
    CHECK(shot.frames[i].basis ==
          ((i >= 10 && i <= 20) || (i >= 30 && i <= 35) ? Basis::tracks : Basis::solve));
  CHECK(clip.jolt(shot) < 0.15);
  CHECK(clip.jolt(clip.shots(solution, {.smooth = 0}).at(0)) > 3);

  INFO("the crop is the least that this path needs");
  CHECK(shot.kept > 0.85);
  CHECK(clearance(shot) == Approx(0.25).margin(0.1));
}

TEST_CASE(
    "a doubt about the path leaves the solved lens and readout in use, and one about the camera does not") {
  const WallClip clip;
  Solution solution = clip.solution();
  solution.segments[0].calibration.readout_seconds = 0.02;
  solution.segments[0].reasons = {{"unstable", "", 0, 39}};
  CHECK(clip.shots(solution, {}).at(0).readout == 0.02);
  solution.segments[0].reasons = {{"stabilised", "", 0, 39}};
  CHECK(clip.shots(solution, {}).at(0).readout == 0);
}

TEST_CASE("a pan stays even in time where the frame rate varies") {
  WallClip clip;
  clip.pan = 0.05;
  for (int i = 0; i < frame_count; i += 3) clip.times[i] += 0.4 / fps;
  CHECK(clip.jolt(clip.shots(clip.solution(), {.max_crop = 0.2}).at(0)) < 0.15);
}

TEST_CASE("a lock holds the view, or says that it cannot") {
  WallClip clip;
  clip.pan = 0.03;
  const Shot held = clip.shots(clip.solution(), {.lock = true, .max_crop = 0.2}).at(0);
  CHECK_FALSE(held.is_limited);
  for (int i = 1; i < frame_count; ++i)
    CHECK(norm(clip.steady_pixel(held, {0.8, 0.5, 2}, i) - clip.steady_pixel(held, {0.8, 0.5, 2}, 0)) < 0.5);
  clip.pan = 0.3;
  CHECK(clip.shots(clip.solution(), {.lock = true}).at(0).is_limited);
}

TEST_CASE("no crop is too tight to keep the border out") {
  WallClip clip;
  clip.readout = 0.03;
  clip.pan = 0.4;
  const Options options{.lock = GENERATE(false, true), .max_crop = GENERATE(0.0, 0.02)};
  const Shot shot = clip.shots(clip.solution(), options).at(0);
  CHECK(clearance(shot) > 0);
  for (const FrameMotion& frame : shot.frames) CHECK(shot.crop_of(frame) <= options.max_crop + 1e-9);
}

TEST_CASE("what follows a cut has no effect on what comes before") {
  const WallClip clip;
  Solution other = clip.solution();
  for (int i = 20; i < frame_count; ++i)
    other.frames[i].world_from_camera.rotation = from_rotation_vector(Vec3d{0, 0.01 * i, 0});
  const std::vector<Shot> first = clip.shots(clip.solution(), {}, {20}), second = clip.shots(other, {}, {20});
  REQUIRE(second.size() == 2);
  CHECK(second[1].frames.front().basis == Basis::none);
  CHECK(first[0].kept == second[0].kept);
  CHECK(norm(first[0].frames.back().correction - second[0].frames.back().correction) == 0);
}

}  // namespace
}  // namespace lktrack::stabilize
