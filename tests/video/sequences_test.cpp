#include <fmt/format.h>

#include <catch2/catch.hpp>
#include <opencv2/imgcodecs.hpp>

#include "clips.hpp"
#include "support/skip.hpp"
#include "video/sequence/image_list.hpp"

namespace lktrack::test {
namespace {

video::Options at_clip_rate() {
  video::Options options;
  options.fps = clip_fps;
  return options;
}

std::vector<std::string> chosen(const std::vector<std::string>& names, const std::string& pattern = "") {
  const video::ImageList list = video::choose_sequence(names, pattern);
  return {list.files.begin(), list.files.end()};
}

/// A big-endian TIFF structure that holds only the orientation.
std::string exif_block(int orientation) {
  using namespace std::string_literals;
  return "MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0"s + static_cast<char>(orientation) +
         "\0\0\0\0\0\0"s;
}

}  // namespace

TEST_CASE("sequences read in every usual image format, as a folder or a pattern") {
  const auto [extension, arguments] = GENERATE(table<std::string, std::string>({
      {"png", "-pix_fmt rgba"},
      {"PNG", "-pix_fmt gray16be"},
      {"png", "-pix_fmt rgb48be"},
      {"JPG", "-pix_fmt yuvj420p -q 2"},
      {"tif", "-pix_fmt rgb48le"},
      {"tiff", "-pix_fmt gray16le"},
      {"bmp", "-pix_fmt bgr24"},
      {"dpx", "-pix_fmt gbrp10le"},
      {"exr",
       "-vf format=gbrp,zscale=tin=iec61966-2-1:t=linear,format=gbrpf32le -format half -compression zip16"},
  }));
  CAPTURE(extension, arguments);
  const ClipFolder folder;
  std::filesystem::create_directory(folder / "shot");
  const std::filesystem::path pattern =
      folder.encode("shot/a.%04d." + extension, arguments + " -start_number 998", 5);
  video::Options options = at_clip_rate();
  const Reading reading = read_clip(folder / "shot", options);
  check_pattern(reading, 5);
  CHECK(difference(reading.frames[0].image, pattern_frame(0)) < 1);
  CHECK(reading.warnings.empty());
  CHECK(reading.info.decoder == video::Decoder::ffmpeg);
  options.threads = 4;
  check_same(reading, read_clip(pattern, options));
  check_pattern(read_clip(folder / ("shot/a.0998." + extension)), 1);
  if (extension == "png") {
    options.decoder = video::Decoder::opencv;
    check_same(reading, read_clip(pattern, options), 0.5);
  }
}

TEST_CASE("a folder's sequence is in natural order, without strays") {
  using Names = std::vector<std::string>;
  CHECK(chosen({"f10.png", "f9.PNG", "F11.png", "notes.txt", "._f9.png", "Thumbs.db"}) ==
        Names{"f9.PNG", "f10.png", "F11.png"});
  CHECK(chosen({"2.png", "1.png", "preview.jpg", "mask.png"}) == Names{"1.png", "2.png"});
  CHECK(chosen({"3.png", "2.jpg", "1.jpeg"}) == Names{"1.jpeg", "2.jpg", "3.png"});
  CHECK(chosen({"right.png", "left.png"}) == Names{"left.png", "right.png"});
  CHECK(chosen({"l1.png", "r1.png", "l2.png", "r2.png"}, "r%d.png") == Names{"r1.png", "r2.png"});
  CHECK(chosen({"a.0999.png", "a.1000.png", "a.12.png"}, "a.####.png") == Names{"a.0999.png", "a.1000.png"});
  CHECK(chosen({"50% 1.png", "50% 2.png"}, "50% %d.png").size() == 2);
  CHECK(chosen({"1305031102.9.png", "1305031102.15.png", "1305031103.05.png"}) ==
        Names{"1305031102.15.png", "1305031102.9.png", "1305031103.05.png"});
  CHECK_THAT(video::choose_sequence({"l1.png", "r1.png", "l2.png", "r2.png"}, "").warnings.at(0),
             Catch::Contains("ignoring 2"));
}

TEST_CASE("numbers that step evenly or are times make no gap") {
  for (const auto& names :
       {std::vector<std::string>{"0.png", "5.png", "10.png"},
        {"1403636579763555584.png", "1403636579813555456.png", "1403636579863555584.png"}}) {
    const video::ImageList list = video::choose_sequence(names, "");
    CHECK(list.positions == std::vector<std::int64_t>{0, 1, 2});
    CHECK(list.warnings.empty());
  }
}

TEST_CASE("a gap in a sequence is reported, and later frames keep their numbers and times") {
  const ClipFolder folder;
  for (const int i : {0, 1, 2, 5, 6})
    folder.write_pgm(fmt::format("100%/s{}.pgm", 1001 + i), pattern_frame(i));
  video::Options options = at_clip_rate();
  const Reading reading = read_clip(folder / "100%", options);
  CHECK(reading.indices() == std::vector<std::int64_t>{0, 1, 2, 5, 6});
  CHECK(reading.frames.back().time == Approx(6 / clip_fps));
  CHECK_THAT(reading.warnings, Catch::Contains("2 images are missing") && Catch::Contains("1004"));
  CHECK(video::input_files(folder / "100%/s%d.pgm").size() == 5);
  options.start = video::parse_position("0.12s");
  check_pattern(read_clip(folder / "100%", options), 2, 5);

  options = {};
  options.timestamps = folder.write("times.txt", "1.0\n2.0\n3.0\n4.5\n5.5\n");
  CHECK(read_clip(folder / "100%", options).frames.at(3).time == 4.5);
}

TEST_CASE("an unreadable image is named and skipped, and one in another format is read") {
  const ClipFolder folder;
  std::filesystem::create_directory(folder / "shot");
  folder.encode("shot/%d.png", "-start_number 0", 8);
  folder.write_pgm("shot/5.png", pattern_frame(5));
  const int broken = GENERATE(0, 2);
  const std::string name = fmt::format("shot/{}.png", broken);
  folder.write(name, read_file(folder / name).substr(0, GENERATE(0, 300)));
  video::Options options = at_clip_rate();
  options.threads = GENERATE(1, 4);
  const Reading reading = read_clip(folder / "shot", options);
  CHECK_THAT(reading.damage, Catch::Contains(name));
  REQUIRE(reading.frames.size() == 7);
  for (const Frame& frame : reading.frames) CHECK(difference(frame.image, pattern_frame(frame.index)) == 0);
}

TEST_CASE("a TIFF file of JPEG strips, which FFmpeg leaves black, goes to OpenCV") {
  const ClipFolder folder;
  const GrayImage image = pattern_frame(0);
  if constexpr (CV_VERSION_MAJOR * 100 + CV_VERSION_MINOR < 406) skip("OpenCV 4.5 cannot write such a file");
  constexpr int jpeg = 7;
  cv::imwrite(folder / "a.tif", cv::Mat(image.height, image.width, CV_8U, image.pixels.get()),
              {cv::IMWRITE_TIFF_COMPRESSION, jpeg});
  check_pattern(read_clip(folder / "a.tif"), 1);
}

TEST_CASE("EXIF orientation turns JPEG and PNG images upright") {
  using namespace std::string_literals;
  const auto [orientation, to_stored] = GENERATE(table<int, std::string>({{2, "hflip"},
                                                                          {3, "hflip,vflip"},
                                                                          {4, "vflip"},
                                                                          {5, "transpose=cclock_flip"},
                                                                          {6, "transpose=cclock"},
                                                                          {7, "transpose=clock_flip"},
                                                                          {8, "transpose=clock"}}));
  CAPTURE(orientation);
  const ClipFolder folder;
  folder.encode("a.png", fmt::format("-vf {0} -q 2 a.jpg -vf {0}", to_stored), 1);
  const std::string exif = exif_block(orientation);
  check_pattern(read_clip(folder.write(
                    "a.jpg", read_file(folder / "a.jpg").insert(2, "\xff\xe1\0\x22"s + "Exif\0\0"s + exif))),
                1);
  constexpr std::size_t after_header = 33;
  check_pattern(
      read_clip(folder.write(
          "a.png", read_file(folder / "a.png").insert(after_header, "\0\0\0\x1a"s + "eXIf" + exif + "CRC."))),
      1);
}

TEST_CASE("16-bit images that use only their low bits get a warning") {
  const ClipFolder folder;
  CHECK_THAT(read_clip(folder.encode("a.png", "-vf format=gray16le,lut=c0=val/64", 1)).warnings,
             Catch::Contains("16-bit"));
}

}  // namespace lktrack::test
