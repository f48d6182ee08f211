#include "clips.hpp"

#include <fmt/format.h>
#include <libavutil/version.h>
#include <unistd.h>

#include <catch2/catch.hpp>
#include <cmath>
#include <cstdio>
#include <string_view>

namespace lktrack::test {

GrayImage pattern_frame(int number, int width, int height) {
  GrayImage image = allocate_image(width, height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const double u = 96 * (x + 0.5) / width, v = 64 * (y + 0.5) / height;
      const double value = 128 + 60 * std::sin(0.19 * u + 0.05 * v + 0.61 * number) +
                           55 * std::sin(0.16 * v - 0.04 * u + 0.37 * number + 1);
      image.row(y)[x] = static_cast<std::uint8_t>(std::lround(value));
    }
  }
  return image;
}

double difference(const GrayImage& a, const GrayImage& b) {
  if (a.width != b.width || a.height != b.height) return 255;
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += std::abs(a.pixels.get()[i] - b.pixels.get()[i]);
  return sum / static_cast<double>(a.size());
}

void ClipFolder::ffmpeg(const std::string& arguments) const {
  std::string command = fmt::format("cd '{}' && ffmpeg -nostdin -v error -y {}", path().string(), arguments);
#if LIBAVUTIL_VERSION_INT < AV_VERSION_INT(57, 28, 0)  // The option had another name before FFmpeg 5.1.
  constexpr std::string_view option = "-fps_mode";
  if (const auto at = command.find(option); at != std::string::npos)
    command.replace(at, option.size(), "-vsync");
#endif
  INFO(command);
  REQUIRE(std::system(command.c_str()) == 0);
}

std::filesystem::path ClipFolder::encode(const std::string& name, const std::string& arguments, int frames,
                                         int width, int height) const {
  std::string bytes;
  for (int number = 0; number < frames; ++number) {
    const GrayImage image = pattern_frame(number, width, height);
    bytes.append(image.pixels.get(), image.pixels.get() + image.size());
  }
  write("pattern.raw", bytes);
  ffmpeg(
      fmt::format("-f rawvideo -pix_fmt gray -color_range pc -s {}x{} -r {} -i pattern.raw {} -threads 1 {}",
                  width, height, clip_fps, arguments, name));
  return *this / name;
}

std::filesystem::path ClipFolder::write_pgm(const std::string& name, const GrayImage& image) const {
  std::filesystem::create_directories((*this / name).parent_path());
  return write(name, fmt::format("P5 {} {} 255\n", image.width, image.height)
                         .append(image.pixels.get(), image.pixels.get() + image.size()));
}

std::vector<std::int64_t> Reading::indices() const {
  std::vector<std::int64_t> result;
  result.reserve(frames.size());
  for (const Frame& frame : frames) result.push_back(frame.index);
  return result;
}

Reading read_clip(const std::filesystem::path& input, const video::Options& options) {
  video::Source source(input, options);
  Reading reading{source.info(), {}, {}, {}};
  while (std::optional<Frame> frame = source.read()) reading.frames.push_back(std::move(*frame));
  for (const std::string& warning : source.warnings()) reading.warnings += warning + '\n';
  reading.damage = source.damage();
  return reading;
}

Reading read_through_pipe(const std::filesystem::path& file, const video::Options& options) {
  struct Redirection {
    FILE* writer;
    int saved = dup(STDIN_FILENO);
    ~Redirection() {
      dup2(saved, STDIN_FILENO);
      close(saved);
      pclose(writer);
    }
  } const redirection{popen(fmt::format("cat '{}'", file.string()).c_str(), "r")};
  dup2(fileno(redirection.writer), STDIN_FILENO);
  return read_clip("-", options);
}

void check_pattern(const Reading& reading, int count, int first) {
  CHECK(reading.damage.empty());
  REQUIRE(reading.frames.size() == static_cast<std::size_t>(count));
  for (int number = first; const Frame& frame : reading.frames) {
    CAPTURE(number);
    REQUIRE(frame.index == number);
    REQUIRE(frame.time == Approx(number / clip_fps).margin(1e-6));
    REQUIRE(difference(frame.image, pattern_frame(number++, reading.info.width, reading.info.height)) <
            coding_error);
  }
}

void check_same(const Reading& a, const Reading& b, double tolerance) {
  CHECK(a.damage == b.damage);
  REQUIRE(a.indices() == b.indices());
  for (std::size_t i = 0; i < a.frames.size(); ++i) {
    CAPTURE(i);
    REQUIRE(a.frames[i].time == b.frames[i].time);
    REQUIRE(difference(a.frames[i].image, b.frames[i].image) <= tolerance);
  }
}

}  // namespace lktrack::test
