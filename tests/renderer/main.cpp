#include <CLI/CLI.hpp>

#include <iostream>

#include "renderer/clip_files.hpp"
#include "renderer/conditions.hpp"
#include "renderer/presets.hpp"
#include "renderer/stereo.hpp"
#include "renderer/telemetry.hpp"

namespace {

void add_conditions(CLI::App& app, lktrack::render::Conditions& c) {
  app.option_defaults()->group("The camera");
  app.add_option("--noise", c.noise, "In gray levels");
  app.add_option("--shutter", c.shutter_ms, "Milliseconds of motion blur");
  app.add_option("--readout", c.readout_ms, "Milliseconds of rolling shutter");
  app.add_option("--shake", c.shake, "Degrees of a hand's tremor")->check(CLI::Range(0.0, 10.0));
  app.add_option("--brightness", c.brightness, "A factor on the light; 0.08 is dim")
      ->check(CLI::Range(0.0, 10.0));
  app.add_option("--fov", c.fov, "Degrees across, instead of the preset's")->check(CLI::Range(5.0, 140.0));
  app.add_flag("--sphere", c.sphere, "A 360° camera; make the width twice the height");
  app.add_option("--zoom", c.zoom, "The last focal length over the first")->check(CLI::Range(0.25, 10.0));
  app.add_option("--squeeze", c.squeeze, "An untagged anamorphic squeeze, such as 1.33, 1.5 or 2")
      ->check(CLI::Range(0.5, 3.0));
  app.add_option("--stabilise", c.stabilise, "Degrees of sway that a moving crop window hides, such as 3")
      ->check(CLI::Range(0.0, 15.0));
  app.add_option("--stretch", c.stretch, "Widen the sides but not the middle; 0.25 makes 16:9 of 4:3")
      ->check(CLI::Range(0.0, 0.4));

  app.option_defaults()->group("Fixed in the picture");
  CLI::Option* bonnet =
      app.add_option("--bonnet", c.bonnet, "The share that a car's bonnet covers, such as 0.25")
          ->check(CLI::Range(0.0, 0.9));
  app.add_flag("--dim-bonnet", c.dim_bonnet, "Make the bonnet dim and blurred")->needs(bonnet);
  app.add_flag("--text", c.text, "Burnt-in lines and digits, some of which change");
  app.add_flag("--ruler", c.ruler, "A striped ruler; try it with static and --title 10");
  app.add_option("--title", c.title, "Frames that a title card hides at the start")
      ->check(CLI::Range(0, 1000000));

  app.option_defaults()->group("Moving in the scene");
  app.add_option("--crowd", c.crowd, "The number of walking boxes, such as 12")->check(CLI::Range(0, 200));
  app.add_flag("--water", c.water, "A rippling surface over the floor");
  app.add_flag("--foliage", c.foliage, "Bushes that sway");
  app.add_flag("--vehicle", c.vehicle, "A near box that travels along and fills most of the picture");

  app.option_defaults()->group("A change to another room, halfway or at each of the preset's cuts");
  app.add_option("--dissolve", c.dissolve, "Frames that mix the two rooms")->check(CLI::Range(0, 1000));
  app.add_option("--fade", c.fade, "Frames that go to black and back")->check(CLI::Range(0, 1000));
}

}  // namespace

int main(int argc, char** argv) try {
  using namespace lktrack::render;
  std::string name;
  std::filesystem::path folder;
  int frames = 90, width = 640, height = 360, crf = 20;
  std::uint32_t seed = 1;
  bool y4m = false, thermal = false, unrectified = false;
  double baseline = 0, right_lead = 0;
  Conditions conditions;
  Telemetry telemetry;
  CLI::App app("Renders a clip with exact truth: video.mp4, groundtruth.tum and camera.yaml.");
  app.option_defaults()->always_capture_default();
  app.add_option("preset", name)->required()->check(CLI::IsMember(preset_names()));
  app.add_option("folder", folder)->required();
  app.add_option("--frames", frames)->check(CLI::Range(1, 1000000));
  app.add_option("--width", width, "An even number")->check(CLI::Range(2, 8192));
  app.add_option("--height", height, "An even number")->check(CLI::Range(2, 8192));
  app.add_option("--seed", seed, "Of the textures, boxes, conditions and noise");
  CLI::Option* quality =
      app.add_option("--crf", crf, "H.264 quality; lower is better")->check(CLI::Range(0, 51));
  app.add_flag("--y4m", y4m, "Write video.y4m instead, in uncompressed gray, without ffmpeg")
      ->excludes(quality);
  app.add_flag("--thermal", thermal, "As --y4m, but with 16-bit values from 7800 to 8400")->excludes(quality);
  CLI::Option* stereo =
      app.add_option("--stereo", baseline, "A baseline in metres: also write right.mp4 and camchain.yaml")
          ->check(CLI::Range(0.0, 2.0));
  app.add_flag("--unrectified", unrectified, "Turn the right camera a little, and give it another lens")
      ->needs(stereo);
  app.add_option("--right-lead", right_lead, "Frames by which the right camera is ahead")->needs(stereo);
  add_conditions(app, conditions);
  add_telemetry_options(app, telemetry);
  CLI11_PARSE(app, argc, argv);

  Renderer renderer(preset_under(conditions, name, frames, width, height, seed));
  std::filesystem::create_directories(folder);
  const auto film = [&](Renderer& source, const std::string& stem) {
    if (y4m || thermal) {
      write_y4m(source, folder / (stem + ".y4m"), thermal);
    } else {
      write_video(source, folder / (stem + ".mp4"), crf);
    }
  };
  film(renderer, "video");
  if (baseline > 0) {
    const lktrack::RigCamera right = right_camera(renderer.clip().camera, baseline, !unrectified);
    Renderer second(right_clip(renderer.clip(), right, right_lead));
    film(second, "right");
    write_camchain(renderer.clip().camera, right, folder / "camchain.yaml");
  }
  write_truth(renderer, folder);
  write_telemetry(renderer, telemetry, seed, folder);
} catch (const std::exception& error) {
  std::cerr << "render_clip: " << error.what() << '\n';
  return 1;
}
