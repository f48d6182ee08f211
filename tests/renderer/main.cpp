#include <CLI/CLI.hpp>

#include <iostream>

#include "renderer/clip_files.hpp"
#include "renderer/presets.hpp"

int main(int argc, char** argv) try {
  using namespace lktrack::render;
  std::string name, folder;
  int frames = 90, width = 640, height = 360, crf = 20;
  std::uint32_t seed = 1;
  double noise = 1, shutter_ms = 0;
  std::optional<double> readout_ms;
  CLI::App app("Renders a clip with exact truth: video.mp4, groundtruth.tum and camera.yaml.");
  app.option_defaults()->always_capture_default();
  app.add_option("preset", name)->required()->check(CLI::IsMember(preset_names()));
  app.add_option("folder", folder)->required();
  app.add_option("--frames", frames)->check(CLI::Range(1, 1000000));
  app.add_option("--width", width, "An even number")->check(CLI::Range(2, 8192));
  app.add_option("--height", height, "An even number")->check(CLI::Range(2, 8192));
  app.add_option("--seed", seed, "Of the textures, boxes and noise");
  app.add_option("--noise", noise, "In gray levels");
  app.add_option("--shutter", shutter_ms, "Milliseconds of motion blur");
  app.add_option("--readout", readout_ms, "Milliseconds of rolling shutter");
  app.add_option("--crf", crf, "H.264 quality; lower is better")->check(CLI::Range(0, 51));
  CLI11_PARSE(app, argc, argv);

  Clip clip = preset(name, frames, width, height, seed);
  clip.noise = noise;
  clip.shutter = [shutter_ms](int) { return shutter_ms / 1000; };
  if (readout_ms) clip.readout_seconds = *readout_ms / 1000;
  Renderer renderer(clip);
  write_clip(renderer, folder, crf);
} catch (const std::exception& error) {
  std::cerr << "render_clip: " << error.what() << '\n';
  return 1;
}
