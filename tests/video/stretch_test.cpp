#include <fmt/format.h>

#include <catch2/catch.hpp>
#include <cmath>
#include <functional>
#include <set>

#include "clips.hpp"
#include "renderer/presets.hpp"
#include "renderer/random.hpp"
#include "renderer/renderer.hpp"

namespace lktrack::test {
namespace {

constexpr int scene_width = 192, scene_height = 128, scene_frames = 16;

const std::vector<GrayImage>& scene() {
  static const std::vector<GrayImage> images = [] {
    render::Renderer renderer(render::preset("walk", scene_frames, scene_width, scene_height));
    std::vector<GrayImage> result(scene_frames);
    for (int i = 0; i < scene_frames; ++i) result[i] = renderer.frame(i).image;
    return result;
  }();
  return images;
}

/// Encodes the scene from 16-bit values, which `expose` gives for each frame, pixel and gray level.
std::filesystem::path encode(const ClipFolder& folder, const std::string& name, const std::string& arguments,
                             const std::function<double(int frame, int pixel, double gray)>& expose) {
  std::string bytes;
  for (int frame = 0; frame < scene_frames; ++frame) {
    for (int pixel = 0; pixel < scene_width * scene_height; ++pixel) {
      const auto value =
          std::lround(std::clamp(expose(frame, pixel, scene()[frame].pixels.get()[pixel]), 0.0, 65535.0));
      bytes += {static_cast<char>(value & 255), static_cast<char>(value >> 8)};
    }
  }
  folder.write("scene.raw", bytes);
  folder.ffmpeg(fmt::format(
      "-f rawvideo -pix_fmt gray16le -color_range pc -s {}x{} -i scene.raw -sws_dither none {} -threads 1 {}",
      scene_width, scene_height, arguments, name));
  return folder / name;
}

/// The line that takes a frame of the scene to the frame that was read.
struct Fit {
  double gain = 0;
  double mid_gray = 0;  ///< What level 128 becomes.
  double correlation = 0;
};

Fit fit(const Frame& frame) {
  double x = 0, y = 0, xx = 0, xy = 0, yy = 0;
  constexpr int count = scene_width * scene_height;
  for (int i = 0; i < count; ++i) {
    const double a = scene()[frame.index].pixels.get()[i], b = frame.image.pixels.get()[i];
    x += a, y += b, xx += a * a, xy += a * b, yy += b * b;
  }
  xx -= x * x / count, xy -= x * y / count, yy -= y * y / count;
  return {xy / xx, y / count + xy / xx * (128 - x / count), xy / std::sqrt(xx * yy)};
}

/// Also checks that neither the threads nor the decoder change a pixel.
Reading read_in_every_way(const std::filesystem::path& clip) {
  video::Options options;
  options.threads = 1;
  Reading reading = read_clip(clip, options);
  options.threads = 8;
  check_same(reading, read_clip(clip, options));
  options.decoder = video::Decoder::opencv;
  check_same(reading, read_clip(clip, options));
  return reading;
}

void check_unstretched(const std::filesystem::path& clip) {
  video::Source plain(clip, {});
  const Reading reading = read_clip(clip);
  REQUIRE(reading.frames.size() == scene_frames);
  for (const Frame& frame : reading.frames)
    CHECK(difference(frame.image, plain.read_unstretched().value().image) == 0);
  CHECK(reading.warnings.empty());
}

}  // namespace

TEST_CASE("a narrow 16-bit range is stretched steadily, despite a hot pixel and a drifting level") {
  constexpr int hot = 60 * scene_width + 90;
  const ClipFolder folder;
  const auto [name, arguments] = GENERATE(
      table<std::string, std::string>({{"a.mkv", "-c:v ffv1 -g 1"}, {"%d.png", ""}, {"%d.tif", ""}}));
  CAPTURE(name);
  const auto clip = encode(folder, name, arguments, [](int frame, int pixel, double gray) {
    // Its surroundings are mid-gray.
    if (std::abs(pixel / scene_width - 60) < 2 && std::abs(pixel % scene_width - 90) < 2) gray = 128;
    return pixel == hot ? 65535 : 7800 + 6 * frame + 2 * gray;
  });
  const Reading reading = read_in_every_way(clip);
  REQUIRE(reading.frames.size() == scene_frames);
  CHECK_THAT(reading.warnings, Catch::Contains("stretched"));
  Fit before = fit(reading.frames[0]);
  for (const Frame& frame : reading.frames) {
    const Fit now = fit(frame);
    CHECK(now.correlation > 0.99);
    CHECK(now.gain > 0.8);
    CHECK(now.gain == Approx(before.gain).epsilon(0.05));
    CHECK(now.mid_gray == Approx(before.mid_gray).margin(6));
    CHECK(frame.image.pixels.get()[hot] == Approx(now.mid_gray).margin(4));
    before = now;
  }
}

TEST_CASE("dim video is stretched, with all the bits that it has") {
  const ClipFolder folder;
  const auto [format, fewest_levels] =
      GENERATE(table<std::string, std::size_t>({{"yuv420p", 12}, {"yuv420p10le", 48}}));
  CAPTURE(format);
  const auto clip = encode(folder, "a.mp4", "-qp 0 -g 4 -pix_fmt " + format,
                           [](int, int, double gray) { return 257 * 0.1 * gray; });
  const Reading reading = read_in_every_way(clip);
  REQUIRE(reading.frames.size() == scene_frames);
  for (const Frame& frame : reading.frames) {
    CHECK(fit(frame).gain > 0.7);
    CHECK(fit(frame).correlation > 0.98);
    CHECK(std::set(frame.image.row(0), frame.image.row(scene_height)).size() >= fewest_levels);
  }
}

TEST_CASE("normal frames, fades, noise, title cards and lit subjects are not stretched") {
  const ClipFolder folder;
  render::Random random(1);
  const std::string kind = GENERATE("normal", "fade in", "fade out", "noise", "title", "subject");
  const auto [name, arguments] = GENERATE(
      table<std::string, std::string>({{"a.mkv", "-c:v ffv1"}, {"a.mp4", "-pix_fmt yuv420p -crf 23"}}));
  CAPTURE(kind, name);
  check_unstretched(encode(folder, name, arguments, [&](int frame, int pixel, double gray) {
    const int x = pixel % scene_width, y = pixel / scene_width;
    if (kind == "fade in") gray *= frame / 40.0;
    if (kind == "fade out") gray *= (scene_frames - 1 - frame) / 40.0;
    if (kind == "subject") gray = std::abs(x - 100) < 2 && y > 20 ? 230 : gray / 8;
    if (kind == "noise") gray = 10 + 3.0 * random.nearly_normal();
    if (kind == "title")
      gray = std::abs(y - 64) < 3 && std::abs(x - 96) < 40 && x % 8 < 3 ? 240 : 10 + x / 10.0;
    return 257 * gray;
  }));
}

TEST_CASE("the stretch ends when a clip becomes bright, and skips a blank frame") {
  const ClipFolder folder;
  const Reading reading = read_clip(encode(folder, "a.mkv", "-c:v ffv1", [](int frame, int, double gray) {
    return frame == 7 ? 3000 : 257 * gray * (frame < 10 ? 0.1 : 1.5);
  }));
  REQUIRE(reading.frames.size() == scene_frames);
  CHECK(fit(reading.frames[6]).gain > 0.7);
  CHECK(reading.frames[7].image.row(9)[9] == 12);
  CHECK(fit(reading.frames[8]).gain == Approx(fit(reading.frames[6]).gain).epsilon(0.05));
  for (int i = 0; i < scene_width * scene_height; i += 97)
    CHECK(reading.frames[15].image.pixels.get()[i] ==
          Approx(std::min(1.5 * scene()[15].pixels.get()[i], 255.0)).margin(0.6));
}

}  // namespace lktrack::test
