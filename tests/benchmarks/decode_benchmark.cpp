// Decoding speed of each decoder beside bare cv::VideoCapture, with a checksum of the gray frames.
//
//   decode_benchmark CLIP [CASE...]
//
// A case is `videocapture`, or DECODER[:THREADS[:MEGABYTES]][xCLIPS], or several of those joined by `+`, all
// running at once: `ffmpeg`, `ffmpeg:1x16`, `ffmpeg:1x12+nvdec:1x4`. Each case runs in a process of its own,
// so that its start-up time and peak memory are its own.

#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <future>
#include <opencv2/imgproc.hpp>
#include <opencv2/videoio.hpp>
#include <sstream>

#include "core/image_pool.hpp"
#include "video/source.hpp"

namespace {

using namespace lktrack;
using Clock = std::chrono::steady_clock;

struct Decoded {
  std::int64_t frames = 0;
  std::uint64_t checksum = 0;
  Clock::time_point first_frame;

  /// Every 16th row stands for the frame, so that summing costs next to nothing.
  void add(const GrayImage& image) {
    if (frames++ == 0) first_frame = Clock::now();
    for (int y = static_cast<int>(frames % 16); y < image.height; y += 16) {
      const std::string_view row(reinterpret_cast<const char*>(image.row(y)), image.width);
      checksum = checksum * 31 + std::hash<std::string_view>()(row);
    }
  }
};

Decoded decode_with_videocapture(const std::string& clip) {
  Decoded decoded;
  cv::VideoCapture capture(clip);
  for (cv::Mat colour, gray; capture.read(colour);) {
    cv::cvtColor(colour, gray, cv::COLOR_BGR2GRAY);
    decoded.add({gray.cols, gray.rows, {std::shared_ptr<void>(), gray.data}});
  }
  return decoded;
}

Decoded decode_with_source(const std::string& clip, const video::Options& options) {
  Decoded decoded;
  video::Source source(clip, options);
  source.set_allocator(ImagePool());  // In place of the tracker's pinned memory.
  while (const std::optional<Frame> frame = source.read()) decoded.add(frame->image);
  return decoded;
}

/// Starts the clips of one DECODER[:THREADS[:MEGABYTES]][xCLIPS].
void start_clips(const std::string& clip, const std::string& part, std::vector<std::future<Decoded>>& jobs) {
  if (part == "videocapture")
    return jobs.push_back(std::async(std::launch::async, decode_with_videocapture, clip));
  const std::size_t threads = part.find(':'), memory = part.rfind(':'), clips = part.find('x');
  const auto* name = std::ranges::find(video::decoder_names, part.substr(0, std::min(threads, clips)));
  if (name == video::decoder_names.end()) throw std::runtime_error("unknown decoder");
  video::Options options;
  options.gpu.emplace();
  options.decoder = static_cast<video::Decoder>(name - video::decoder_names.begin());
  if (threads != std::string::npos) options.threads = std::stoi(part.substr(threads + 1));
  if (memory != threads) options.memory = std::stoul(part.substr(memory + 1)) << 20;
  for (int i = clips == std::string::npos ? 1 : std::stoi(part.substr(clips + 1)); i > 0; --i) {
    jobs.push_back(std::async(std::launch::async, decode_with_source, clip, options));
  }
}

void measure(const std::string& clip, const std::string& name) {
  const Clock::time_point start = Clock::now();
  const auto seconds_until = [&](Clock::time_point end) {
    return std::chrono::duration<double>(end - start).count();
  };
  std::vector<std::future<Decoded>> jobs;
  std::istringstream parts(name);
  for (std::string part; std::getline(parts, part, '+');) start_clips(clip, part, jobs);
  Decoded all = jobs.front().get();
  for (std::size_t i = 1; i < jobs.size(); ++i) {
    const Decoded one = jobs[i].get();
    if (one.checksum != all.checksum) throw std::runtime_error("the clips' frames differ");
    all.frames += one.frames;
  }
  const double seconds = seconds_until(Clock::now()), frames = static_cast<double>(all.frames);
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const auto milliseconds = [](timeval time) {
    return 1e3 * static_cast<double>(time.tv_sec) + 1e-3 * static_cast<double>(time.tv_usec);
  };
  fmt::print("{:<24}{:>8}{:>10.0f}{:>14.2f}{:>10.0f}{:>9}  {:016x}\n", name, all.frames, frames / seconds,
             (milliseconds(usage.ru_utime) + milliseconds(usage.ru_stime)) / frames,
             1e3 * seconds_until(all.first_frame), usage.ru_maxrss / 1024, all.checksum);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2) throw std::runtime_error("usage: decode_benchmark CLIP [CASE...]");
  std::vector<std::string> cases(argv + 2, argv + argc);
  if (cases.empty()) cases = {"videocapture", "opencv", "ffmpeg", "nvdec", "auto"};
  fmt::print("{:<24}{:>8}{:>10}{:>14}{:>10}{:>9}  checksum\n", "case", "frames", "frames/s", "CPU ms/frame",
             "first ms", "peak MB");
  for (const std::string& name : cases) {
    std::fflush(stdout);
    if (fork() == 0) {
      try {
        measure(argv[1], name);
      } catch (const std::exception& error) {
        fmt::print("{:<24}{}\n", name, error.what());
      }
      return 0;
    }
    int status = 0;
    if (wait(&status) < 0 || status != 0) throw std::runtime_error(name + " crashed");
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
