#include <algorithm>
#include <catch2/catch.hpp>
#include <random>

#include "io/result_reader.hpp"
#include "io/result_writer.hpp"
#include "io/track_rows.hpp"
#include "io/trajectory_writer.hpp"
#include "support/scratch_folder.hpp"

namespace lktrack::io {
namespace {

/// Its poses cover all orientations, with the one that looks straight down among them.
Solution random_solution() {
  std::mt19937 random(3);
  std::normal_distribution<double> normal;
  Solution solution;
  solution.segments.emplace_back().calibration.camera = centred_camera(640, 360, 180);
  for (int frame = 0; frame < 50; ++frame) {
    const Vec3d turn = frame == 7 ? Vec3d{to_radians(90), 0, 0}
                                  : 2.0 * Vec3d{normal(random), normal(random), normal(random)};
    const SE3d pose{from_rotation_vector(turn), {normal(random), normal(random), normal(random)}};
    solution.frames.push_back({frame, frame / 25.0, true, 0, Motion::free, pose, 180, 100, 0.25});
  }
  return solution;
}

TEST_CASE("tracks are written as documented") {
  const FrameTracks frame{
      3, 0.1, false, {{5'000'000'000, -0.25F, 8191.999F, 1.0F, TrackEnd::left_image}, {7, -0.0001F}}, {}};
  std::string text;
  append_tracks_csv(text, frame);
  CHECK(text == "3,0.100000,5000000000,-0.250,8191.999,1.000,left_image\n3,0.100000,7,0.000,0.000,0.000,\n");
}

TEST_CASE("reading tracks gives back the very floats that the solver saw") {
  const test::ScratchFolder folder;
  const auto path = folder / GENERATE("tracks.csv", "result.json");
  std::mt19937 random(1);
  std::uniform_real_distribution<float> coordinate(-1, 16384);
  FrameTracks frame{12, 1305031102.1753041, false, {{0, NAN, 1}}, {}};
  for (std::int64_t id = 1; id < 5000; ++id)
    frame.observations.push_back({id << 40, coordinate(random), coordinate(random) / 100});
  round_as_written(frame);
  REQUIRE(frame.observations.size() == 4999);

  ResultWriter writer(path);
  writer.begin({usual_camera(640, 360), KnownIntrinsics::none, false, {}});
  writer.add(frame);
  writer.end(nullptr);
  writer.file().commit();
  const FrameTracks read = read_tracks(path).frames.at(0);
  CHECK(read.time == frame.time);
  const auto fields = [](const Observation& seen) { return std::tuple(seen.track_id, seen.x, seen.y); };
  CHECK(std::ranges::equal(read.observations, frame.observations, {}, fields, fields));
}

TEST_CASE("a trajectory survives every format that is also read") {
  const test::ScratchFolder folder;
  const auto path = folder / GENERATE("path.csv", "path.JSON", "path.tum", "path.kitti");
  const Solution solution = random_solution();
  write_file(path, format_trajectory(solution, trajectory_format(path), 0));
  const Trajectory read = read_result(path).trajectory.value_or(Trajectory{});
  REQUIRE(read.frames.size() == solution.frames.size());
  for (const FramePose& pose : read.frames) {
    CHECK(norm(log(inverse(pose.world_from_camera) * solution.frames.at(pose.frame).world_from_camera)) <
          1e-7);
  }
}

TEST_CASE("a lost frame is empty in CSV and absent from TUM and refused by KITTI") {
  Solution solution = random_solution();
  solution.frames[2].solved = false;
  CHECK_THAT(format_trajectory(solution, TrajectoryFormat::csv, 0),
             Catch::Contains("\n2,0.080000,,lost,,,,,,,,,,,\n"));
  CHECK(std::ranges::count(format_trajectory(solution, TrajectoryFormat::tum, 0), '\n') == 49);
  CHECK_THROWS_WITH(format_trajectory(solution, TrajectoryFormat::kitti, 0),
                    Catch::Contains("frame 2") && Catch::Contains("TUM"));
}

TEST_CASE("a chan file turns about z then x then y in OpenGL's axes") {
  const Solution solution = random_solution();
  std::istringstream text(format_trajectory(solution, TrajectoryFormat::chan, 0));
  for (const FramePose& pose : solution.frames) {
    std::int64_t frame = -1;
    Vec3d position, degrees;
    double fov = 0;
    text >> frame >> position[0] >> position[1] >> position[2] >> degrees[0] >> degrees[1] >> degrees[2] >>
        fov;
    Quaterniond rotation;
    for (const int axis : {2, 0, 1}) {
      Vec3d turn;
      turn[axis] = to_radians(degrees[axis]);
      rotation = from_rotation_vector(turn) * rotation;
    }
    const SE3d& truth = pose.world_from_camera;
    CHECK(frame == pose.frame);
    CHECK(fov == Approx(90));
    CHECK(norm(position - truth.translation) < 1e-7);
    CHECK(norm(rotate_unit(rotation, {0, 0, -1}) - rotate_unit(truth.rotation, {0, 0, 1})) < 1e-6);
    CHECK(norm(rotate_unit(rotation, {0, 1, 0}) - rotate_unit(truth.rotation, {0, -1, 0})) < 1e-6);
  }
}

}  // namespace
}  // namespace lktrack::io
