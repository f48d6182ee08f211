#include "pipeline/job.hpp"

#include <algorithm>
#include <atomic>
#include <catch2/catch.hpp>

#include "core/file_names.hpp"
#include "pipeline/camera_setup.hpp"
#include "pipeline/fallback_tracker.hpp"
#include "pipeline/gaps.hpp"
#include "support/scratch_folder.hpp"
#include "support/skip.hpp"

namespace lktrack::pipeline {
namespace {

JobOptions walk_job(const test::ScratchFolder& folder) {
  JobOptions job;
  job.input = "sample_videos/walk/video.mp4";
  job.camera.file = "sample_videos/walk/camera.yaml";
  job.video.threads = 3;
  job.output.result = folder / "tracks.csv";
  job.output.trajectory = folder / "path.csv";
  return job;
}

TEST_CASE("every frame passes through every stage") {
  const test::ScratchFolder folder;
  JobOptions job = walk_job(folder);
  job.video.end = video::parse_position("29");
  const JobReport report = run_clip_job(job);
  REQUIRE(report.outcome() == Outcome::done);
  CHECK(report.frames == 30);
  CHECK(report.solved_frames == 30);
  CHECK(std::ranges::count(test::read_file(job.output.result), '\n') == 1 + report.observations);
  CHECK(std::ranges::count(test::read_file(job.output.trajectory), '\n') == 1 + 30);
}

TEST_CASE("an interrupted job without tracks to keep solves the frames it has") {
  const test::ScratchFolder folder;
  JobOptions job = walk_job(folder);
  job.output.result.clear();
  std::atomic<int> frames_read = 0;
  JobHooks hooks;
  hooks.progress = [&](const Progress&) { ++frames_read; };
  hooks.interrupted = [&] { return frames_read >= 20; };
  CHECK(run_clip_job(job, hooks).outcome() == Outcome::interrupted);
  CHECK_FALSE(std::filesystem::exists(job.output.trajectory));
  CHECK(std::ranges::count(test::read_file(folder / "path.partial.csv"), '\n') == 1 + 20);
}

TEST_CASE("a sensor's width follows the stored picture and a field of view the upright one") {
  video::ClipInfo portrait;
  portrait.width = 1080;
  portrait.height = 1920;
  portrait.rotation = 90;
  std::vector<std::string> warnings;
  options::CameraOptions by_lens, by_angle;
  by_lens.focal_mm = 18;
  by_lens.sensor_width = 36;
  by_angle.fov = 90;
  CHECK(make_setup(by_lens, portrait, warnings).camera.fx == Approx(960));
  CHECK(make_setup(by_angle, portrait, warnings).camera.fx == Approx(540));
  CHECK(make_setup(by_angle, portrait, warnings).readout_along_x);
}

TEST_CASE("gaps are filled at the step of the other frames") {
  std::vector<FramePose> rows(3);
  for (const auto& [row, frame] : {std::pair(0, 10), {1, 12}, {2, 18}}) {
    rows[row].frame = frame;
    rows[row].time = frame / 10.0;
  }
  std::vector<std::int64_t> added;
  fill_gaps(rows, [&](const FramePose& row) { added.push_back(row.frame); });
  CHECK(added == std::vector<std::int64_t>{14, 16});
  CHECK(rows.at(3).time == Approx(1.6));
}

TEST_CASE("a clip is named after its file or folder or pattern") {
  CHECK(clip_name("a/take.1.mp4") == "take.1");
  CHECK(clip_name("sample_videos/walk/") == "walk");
  CHECK(clip_name("a/shot.%04d.png") == "shot");
  CHECK(clip_name("a/plates/%06d.png") == "plates");
}

TEST_CASE("a batch takes the discrete GPUs in turn") {
  using Type = tracking::OpenClDeviceInfo::Type;
  std::vector<tracking::OpenClDeviceInfo> devices(4);
  for (int index = 0; index < 4; ++index) {
    devices[index].index = index;
    devices[index].type = index == 0 ? Type::cpu : Type::gpu;
    devices[index].integrated = index <= 1;
  }
  const auto order = [&](const char* choice, std::size_t turn) {
    std::string indices;
    for (const auto& device : rank_opencl_devices(devices, choice, turn))
      indices += std::to_string(device.index);
    return indices;
  };
  CHECK(order("auto", 0) == "2310");
  CHECK(order("gpu", 1) == "321");
  CHECK(order("auto", 2) == "2310");
  CHECK(order("cpu", 1) == "0");
  CHECK(order("2", 1) == "2");
  devices.resize(1);
  CHECK(order("auto", 1) == "0");
}

TEST_CASE("the solver is told a GPU that CUDA knows as the tracker's", "[gpu]") {
  const solver::CudaDevices cuda = solver::list_cuda_devices();
  if (cuda.usable.empty()) test::skip(cuda.why_none.c_str());
  const tracking::TrackerOptions options;
  const JobHooks hooks;
  for (const tracking::OpenClDeviceInfo& device : tracking::list_opencl_devices()) {
    if (device.platform != "NVIDIA CUDA") continue;
    const std::string choice = std::to_string(device.index);
    FallbackTracker tracker(choice, options, hooks);
    const GpuChoice gpu = tracker.gpu();
    tracker.open();
    CHECK(gpu.planned() == gpu.opened());
    CHECK(std::ranges::count_if(cuda.usable,
                                [&](const auto& one) { return one.identity.uuid == gpu.opened(); }) == 1);
  }
}

}  // namespace
}  // namespace lktrack::pipeline
