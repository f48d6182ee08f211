// The tracker's time for each frame, from decoded frames in memory to tracks in memory, beside OpenCV's LK.
//
//   tracker_benchmark VIDEO [auto|gpu|cpu|INDEX] [FRAMES]

#include <fmt/format.h>
#include <opencv2/core/ocl.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/video/tracking.hpp>

#include <algorithm>
#include <chrono>
#include <cstdlib>

#include "tracking/tracker.hpp"
#include "video/source.hpp"

namespace {

using namespace lktrack;
using Clock = std::chrono::steady_clock;

constexpr int repeats = 3;
constexpr int peer_frames = 60;

double milliseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

std::vector<Frame> load_frames(const char* path, std::size_t limit, const ImageAllocator& allocator) {
  video::Source source(path, {});
  source.set_allocator(allocator);
  std::vector<Frame> frames;
  while (frames.size() < limit) {
    std::optional<Frame> frame = source.read();
    if (!frame) break;
    frames.push_back(std::move(*frame));
  }
  if (frames.size() < 2) throw std::runtime_error("the clip needs two frames or more");
  return frames;
}

/// Pushes all frames, and returns the observations a frame.
double track_all(tracking::Tracker& tracker, const std::vector<Frame>& frames) {
  std::size_t observations = 0;
  const auto count = [&](const std::vector<FrameTracks>& done) {
    for (const FrameTracks& tracks : done) observations += tracks.observations.size();
  };
  for (const Frame& frame : frames) count(tracker.push(frame));
  count(tracker.finish());
  return static_cast<double>(observations) / static_cast<double>(frames.size());
}

/// The median of a few passes. Each includes the allocation of the tracker's buffers.
double time_tracker(const char* name, const std::shared_ptr<tracking::TrackerDevice>& device,
                    tracking::TrackerOptions options, const std::vector<Frame>& frames) {
  const auto count = static_cast<double>(frames.size());
  std::array<double, repeats> times{};
  double points = 0;
  for (double& time : times) {
    tracking::Tracker tracker(device, options);
    const Clock::time_point start = Clock::now();
    points = track_all(tracker, frames);
    time = milliseconds_since(start) / count;
  }
  std::ranges::sort(times);
  fmt::print("{:<52}{:8.3f} ms  ({:.0f} points)\n", name, times[repeats / 2], points);
  options.profile = true;
  tracking::Tracker profiled(device, options);
  track_all(profiled, frames);
  for (const auto& [kernel, seconds] : profiled.kernel_seconds()) {
    fmt::print("    {:<48}{:8.3f}\n", kernel, 1000 * seconds / count);
  }
  return times[repeats / 2];
}

cv::Mat as_mat(const Frame& frame) {
  return {frame.image.height, frame.image.width, CV_8U, frame.image.pixels.get()};
}

/// Upload, pyramids and LK both ways, as the median over frames. Finding the corners is not timed.
template <class Image>
double time_opencv(const char* name, const std::vector<Frame>& frames) {
  std::vector<double> times;
  std::vector<cv::Point2f> corners;
  std::vector<cv::Mat> old_pyramid, pyramid;
  Image old_image, image, from, to, back, status, error;
  for (std::size_t i = 0; i < std::min<std::size_t>(frames.size(), peer_frames); ++i) {
    const Clock::time_point start = Clock::now();
    const auto both_ways = [&](const auto& before, const auto& after) {
      if (corners.empty()) return;
      cv::Mat(corners).reshape(2, 1).copyTo(from);
      cv::calcOpticalFlowPyrLK(before, after, from, to, status, error);
      cv::calcOpticalFlowPyrLK(after, before, to, back, status, error);
      cv::Mat on_host;
      back.copyTo(on_host);
      to.copyTo(on_host);
      times.push_back(milliseconds_since(start));
      on_host.reshape(2, on_host.cols).copyTo(corners);
    };
    if constexpr (std::is_same_v<Image, cv::UMat>) {
      as_mat(frames[i]).copyTo(image);
      both_ways(old_image, image);
      std::swap(old_image, image);
    } else {
      cv::buildOpticalFlowPyramid(as_mat(frames[i]), pyramid, {21, 21}, 3);
      both_ways(old_pyramid, pyramid);
      std::swap(old_pyramid, pyramid);
    }
    if (i % 5 == 0) cv::goodFeaturesToTrack(as_mat(frames[i]), corners, 1000, 0.01, 10);
  }
  if (times.empty()) throw std::runtime_error("OpenCV finds no corners in the clip");
  std::ranges::sort(times);
  fmt::print("{:<52}{:8.3f} ms\n", name, times[times.size() / 2]);
  return times[times.size() / 2];
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2) throw std::runtime_error("usage: tracker_benchmark VIDEO [auto|gpu|cpu|INDEX] [FRAMES]");
  Clock::time_point start = Clock::now();
  const auto device = std::make_shared<tracking::TrackerDevice>(argc > 2 ? argv[2] : "auto");
  fmt::print("{}: context in {:.0f} ms, ", device->info().name, milliseconds_since(start));
  start = Clock::now();
  const tracking::Tracker first(device, {});
  fmt::print("kernels in {:.0f} ms\n", milliseconds_since(start));
  const std::vector<Frame> frames =
      load_frames(argv[1], argc > 3 ? std::stoul(argv[3]) : 300, device->allocator());
  fmt::print("{} frames of {}x{}; time for each frame:\n", frames.size(), frames[0].image.width,
             frames[0].image.height);

  const double full = time_tracker("lktrack, defaults", device, {}, frames);
  tracking::TrackerOptions options;
  options.motion_model = tracking::MotionModel::translation;
  options.window = 21;
  options.levels = 4;
  options.max_iterations = 30;
  options.descriptors = false;
  const double plain = time_tracker("lktrack, plain LK as OpenCV's, with corners", device, options, frames);

  const double on_cpu = time_opencv<cv::Mat>("OpenCV's CPU LK, without corners", frames);
  fmt::print("    speed-up: {:.1f} with defaults, {:.1f} plain\n", on_cpu / full, on_cpu / plain);
  if (device->info().type != tracking::OpenClDeviceInfo::Type::gpu) return 0;
  // OpenCV opens libOpenCL.so, which may be another loader with other drivers than the one lktrack uses.
  setenv("OPENCV_OPENCL_RUNTIME", "libOpenCL.so.1", 0);
  setenv("OPENCV_OPENCL_DEVICE", (device->info().platform + ":GPU:").c_str(), 0);
  if (!cv::ocl::useOpenCL()) throw std::runtime_error("OpenCV cannot use the GPU through OpenCL");
  const double on_gpu = time_opencv<cv::UMat>("OpenCV's OpenCL LK, without corners", frames);
  fmt::print("    speed-up: {:.1f} with defaults, {:.1f} plain, on {}\n", on_gpu / full, on_gpu / plain,
             cv::ocl::Device::getDefault().name());
} catch (const std::exception& error) {
  fmt::print(stderr, "tracker_benchmark: {}\n", error.what());
  return 1;
}
