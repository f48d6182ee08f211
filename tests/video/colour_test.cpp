#include <catch2/catch.hpp>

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

TEST_CASE("HDR is tone-mapped: midtones keep their look, and highlights stay apart") {
  // Signals for 18% of reference white, for reference white, and for 1000 cd/m² (ITU-R BT.2408).
  const auto [curve, signals] = GENERATE(table<std::string, std::array<double, 3>>(
      {{"smpte2084", {0.410, 0.581, 0.752}}, {"arib-std-b67", {0.436, 0.75, 1}}}));
  const ClipFolder folder;
  std::vector<int> shown;
  for (const double signal : signals) {
    // Older versions of ffmpeg take the tags from the options, and newer ones from the frames.
    folder.ffmpeg("-f lavfi -i nullsrc=s=32x32,format=yuv420p10le,geq=" +
                  std::to_string(std::lround(64 + 876 * signal)) +
                  ":512:512,setparams=color_primaries=bt2020:colorspace=bt2020nc:color_trc=" + curve +
                  " -frames:v 1 -qp 0 -color_primaries bt2020 -colorspace bt2020nc -color_trc " + curve +
                  " a.mp4");
    const std::array<int, 3> colour = first_colour(folder / "a.mp4");
    check_colour(colour, {colour[1], colour[1], colour[1]}, 2);
    shown.push_back(colour[1]);
  }
  CHECK(video::Source(folder / "a.mp4", {}).info().hdr);
  CHECK(shown[0] == Approx(118).margin(3));
  CHECK((shown[1] > 215 && shown[2] > shown[1] + 15));
}

}  // namespace lktrack::test
