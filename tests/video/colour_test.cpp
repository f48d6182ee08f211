#include <fmt/format.h>

#include <algorithm>
#include <catch2/catch.hpp>
#include <fstream>

#include "clips.hpp"

namespace lktrack::test {
namespace {

/// Red, green and blue of the first frame's first pixel.
std::array<int, 3> first_colour(const std::filesystem::path& clip) {
  const std::vector<std::uint8_t> bgr = video::Source(clip, {}).read_colour().value().bgr;
  return {bgr[2], bgr[1], bgr[0]};
}

void check_colour(const std::array<int, 3>& actual, const std::array<int, 3>& expected, double margin) {
  for (int i = 0; i < 3; ++i) CHECK(actual[i] == Approx(expected[i]).margin(margin));
}

}  // namespace

TEST_CASE("colour frames have the gray frames' numbers, times and orientation") {
  const ClipFolder folder;
  folder.encode("a.mp4", "-pix_fmt yuv420p -crf 12");
  folder.ffmpeg("-i a.mp4 -c copy -metadata:s:v rotate=90 turned.mp4");
  video::Options options;
  options.first_frame = 100;
  const Reading gray = read_clip(folder / "turned.mp4", options);
  video::Source source(folder / "turned.mp4", options);
  for (const int number : {0, 5, 10}) {
    const video::ColourFrame frame =
        source.read_colour([](std::int64_t index) { return index % 5 == 0; }).value();
    CHECK(frame.index == gray.frames[number].index);
    CHECK(frame.time == gray.frames[number].time);
    const GrayImage green = allocate_image(frame.width, frame.height);
    for (std::size_t i = 0; i < green.size(); ++i) green.pixels.get()[i] = frame.bgr[3 * i + 1];
    CHECK(difference(green, gray.frames[number].image) < 1);
  }
}

TEST_CASE("colour follows the clip's matrix and range") {
  const std::string arguments =
      GENERATE("-vf scale=out_color_matrix=bt709 -colorspace bt709 -pix_fmt yuv420p", "-pix_fmt yuv420p",
               "-pix_fmt yuvj420p", "-pix_fmt yuv422p10le");
  CAPTURE(arguments);
  const ClipFolder folder;
  folder.ffmpeg("-f lavfi -i color=0xC86432:s=32x32,format=rgb24 -frames:v 1 -qp 0 " + arguments + " a.mp4");
  check_colour(first_colour(folder / "a.mp4"), {200, 100, 50}, 3);
}

TEST_CASE("4:2:0 of any size follows BT.601, with linear chroma") {
  const auto [width, height] = GENERATE(table<int, int>({{94, 262}, {33, 17}, {1, 1}}));
  const bool full = GENERATE(false, true);
  CAPTURE(width, height, full);
  const int columns = (width + 1) / 2, rows = (height + 1) / 2;
  std::vector<std::uint8_t> planes(width * height + 2 * columns * rows);
  for (std::size_t i = 0; i < planes.size(); ++i)
    planes[i] = static_cast<std::uint8_t>(i * i * 2654435761 >> 13);
  const ClipFolder folder;
  std::ofstream(folder / "a.y4m") << "YUV4MPEG2 W" << width << " H" << height
                                  << " F25:1 C420jpeg XCOLORRANGE=" << (full ? "FULL" : "LIMITED")
                                  << "\nFRAME\n"
                                  << std::string(planes.begin(), planes.end());
  const std::vector<std::uint8_t> bgr = video::Source(folder / "a.y4m", {}).read_colour().value().bgr;
  double worst = 0;
  for (int i = 0; i < width * height; ++i) {
    const auto chroma = [&, w = width, h = height](int plane) {
      double sum = 0;  // Of the four samples that hold the pixel's neighbours; its own counts most.
      for (const int dy : {-1, 0, 0, 1}) {
        for (const int dx : {-1, 0, 0, 1}) {
          const int x = std::clamp(i % w + dx, 0, w - 1) / 2, y = std::clamp(i / w + dy, 0, h - 1) / 2;
          sum += planes[w * h + (plane * rows + y) * columns + x];
        }
      }
      return (sum / 16 - 128) * (full ? 1 : 255.0 / 224);
    };
    const double y = full ? planes[i] : (planes[i] - 16) * 255.0 / 219, u = chroma(0), v = chroma(1);
    const std::array expected = {y + 1.772 * u, y - 0.3441 * u - 0.7141 * v, y + 1.402 * v};
    for (int c = 0; c < 3; ++c)
      worst = std::max(worst, std::abs(bgr[3 * i + c] - std::clamp(expected[c], 0.0, 255.0)));
  }
  CHECK(worst < 0.7);
}

TEST_CASE("HDR is tone-mapped: midtones keep their look, and highlights stay apart") {
  // Signals for 18% of reference white, for reference white, and for 1000 cd/m² (ITU-R BT.2408).
  const auto [curve, signals] = GENERATE(table<std::string, std::array<double, 3>>(
      {{"smpte2084", {0.410, 0.581, 0.752}}, {"arib-std-b67", {0.436, 0.75, 1}}}));
  const ClipFolder folder;
  std::vector<int> shown;
  for (const double signal : signals) {
    // Older versions of ffmpeg take the tags from the options, and newer ones from the frames.
    folder.ffmpeg(
        fmt::format("-f lavfi -i nullsrc=s=32x32,format=yuv420p10le,geq={0}:512:512,"
                    "setparams=color_primaries=bt2020:colorspace=bt2020nc:color_trc={1} "
                    "-frames:v 1 -qp 0 -color_primaries bt2020 -colorspace bt2020nc -color_trc {1} a.mp4",
                    std::lround(64 + 876 * signal), curve));
    const std::array<int, 3> colour = first_colour(folder / "a.mp4");
    check_colour(colour, {colour[1], colour[1], colour[1]}, 2);
    shown.push_back(colour[1]);
  }
  CHECK(video::Source(folder / "a.mp4", {}).info().hdr);
  CHECK(shown[0] == Approx(118).margin(3));
  CHECK((shown[1] > 215 && shown[2] > shown[1] + 15));
}

}  // namespace lktrack::test
