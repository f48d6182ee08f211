// Prints the camera's position in each raw gray frame from standard input:
//   ffmpeg -i clip.mp4 -f rawvideo -pix_fmt gray - | example WIDTH HEIGHT

#include <cstdio>
#include <lktrack/lktrack.hpp>
#include <stdexcept>

int main(int count, char** words) try {
  if (count != 3) throw std::runtime_error("usage: example WIDTH HEIGHT");
  lktrack::SessionOptions options;
  options.width = std::stoi(words[1]);
  options.height = std::stoi(words[2]);
  lktrack::Session session(options);

  std::vector<std::uint8_t> gray(options.width * options.height);
  for (int frame = 0; std::fread(gray.data(), gray.size(), 1, stdin) == 1; ++frame) {
    for (const lktrack::TrackedFrame& tracked : session.push(gray.data(), options.width, frame / 30.0)) {
      std::fprintf(stderr, "frame %ld has %zu points\n", tracked.frame, tracked.points.size());
    }
  }
  for (const lktrack::CameraPose& pose : session.finish().poses) {
    const auto [x, y, z] = pose.position;
    if (pose.solved) std::printf("%ld %f %f %f\n", pose.frame, x, y, z);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
