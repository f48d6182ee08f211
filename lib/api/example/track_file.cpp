// Solves a clip, prints the camera's positions, and exports the scene's points:
//   track_file clip.mp4 points.ply

#include <cstdio>
#include <lktrack/job.hpp>

int main(int count, char** words) try {
  if (count != 3) throw std::runtime_error("usage: track_file CLIP POINTS.ply");
  const lktrack::Options options = {{"max-features", 500}, {"min-solved", "95%"}};
  lktrack::Control control;
  control.progress = [](const lktrack::Progress& now) {
    std::fprintf(stderr, "\r%ld of %ld frames", now.done, now.total);
  };

  const lktrack::Result result = lktrack::track(words[1], options, control);
  result.check();
  for (const lktrack::TrajectoryRow& pose : result.trajectory()) {
    const auto [x, y, z] = pose.position;
    if (pose.solved) std::printf("%ld %f %f %f\n", pose.frame, x, y, z);
  }
  result.write({{"export", std::string("ply=") + words[2]}}).check();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
