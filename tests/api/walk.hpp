#pragma once

#include <catch2/catch.hpp>
#include <cstdio>
#include <lktrack/job.hpp>

namespace lktrack::test {

inline const std::filesystem::path walk_video = "sample_videos/walk/video.mp4";
inline const std::filesystem::path walk_camera = "sample_videos/walk/camera.yaml";
inline constexpr int walk_width = 640, walk_height = 360, walk_frames = 20;

/// A quick job on the first frames of the sample.
inline Options short_walk() {
  return {{"camera", walk_camera}, {"max_features", 200}, {"end", walk_frames - 1}};
}

/// The gray pixels of those frames.
inline const std::vector<std::string>& walk_pixels() {
  static const std::vector<std::string> frames = [] {
    const std::string command = "ffmpeg -v error -i " + walk_video.string() + " -frames:v " +
                                std::to_string(walk_frames) + " -f rawvideo -pix_fmt gray -";
    const std::unique_ptr<FILE, int (*)(FILE*)> pipe(popen(command.c_str(), "r"), pclose);
    std::vector<std::string> all(walk_frames, std::string(walk_width * walk_height, '\0'));
    for (std::string& frame : all) REQUIRE(std::fread(frame.data(), frame.size(), 1, pipe.get()) == 1);
    return all;
  }();
  return frames;
}

inline const std::uint8_t* walk_frame(int index) {
  return reinterpret_cast<const std::uint8_t*>(walk_pixels().at(index).data());
}

/// Pushes every frame into a FrameStream or a Session, and returns what came back.
template <class Job>
std::vector<TrackedFrame> push_walk(Job& job) {
  std::vector<TrackedFrame> frames;
  for (int i = 0; i < walk_frames; ++i) {
    for (TrackedFrame& frame : job.push(walk_frame(i), walk_width, i / 30.0))
      frames.push_back(std::move(frame));
  }
  return frames;
}

/// For CHECK_THROWS_MATCHES.
inline auto has_status(Status status) {
  return Catch::Predicate<Error>([status](const Error& error) { return error.status() == status; });
}

}  // namespace lktrack::test
