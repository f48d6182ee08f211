#include <catch2/catch.hpp>
#include <mutex>
#include <set>

#include "clips.hpp"

namespace lktrack::test {

TEST_CASE("threads and memory change no pixel") {
  const auto [name, arguments] = GENERATE(table<std::string, std::string>({
      {"closed.mp4", "-c:v libx264 -g 13"},
      {"closed.h264", "-g 13"},
      {"open.mkv", "-c:v libx264 -g 13 -x264-params open-gop=1"},
      {"closed.hevc", "-c:v libx265 -g 13 -x265-params log-level=none:open-gop=0:repeat-headers=1"},
      {"vp9.webm", "-c:v libvpx-vp9 -crf 10 -b:v 0 -g 13 -speed 8"},
      {"mjpeg.avi", "-c:v mjpeg -q 2 -pix_fmt yuvj420p"},
  }));
  CAPTURE(name);
  const ClipFolder folder;
  const std::filesystem::path clip = folder.encode(name, "-pix_fmt yuv420p -crf 12 " + arguments, 130);
  video::Options options;
  options.threads = 1;
  const Reading alone = read_clip(clip, options);
  check_pattern(alone, 130);
  for (const int threads : {2, 6, 16}) {
    for (const std::size_t memory : {1, 600'000, 100'000'000}) {
      options.threads = threads;
      options.memory = memory;
      check_same(alone, read_clip(clip, options));
    }
  }
  check_same(alone, read_through_pipe(clip, options));
}

TEST_CASE("a GOP too long to hold is decoded as it is read") {
  const ClipFolder folder;
  video::Options options;
  options.threads = 16;
  check_pattern(read_clip(folder.encode("a.mp4",
                                        "-pix_fmt yuv420p -preset veryfast -crf 10 -g 9999 -sc_threshold 0 "
                                        "-force_key_frames 1.2,2.4,32",
                                        840),
                          options),
                840);
}

TEST_CASE("frames go into the allocator's memory, and a source may be dropped at any frame") {
  const ClipFolder folder;
  const std::filesystem::path clip = folder.encode("a.mp4", "-pix_fmt yuv420p -crf 12 -g 24", 130);
  video::Options options;
  options.threads = GENERATE(1, 16);
  options.memory = 600'000;
  for (const int count : {0, 1, 30}) {
    std::mutex mutex;
    std::set<std::shared_ptr<std::uint8_t>> offered;
    video::Source source(clip, options);
    source.set_allocator([&](int width, int height) {
      const std::lock_guard lock(mutex);
      return GrayImage{width, height, *offered.insert(allocate_image(width, height).pixels).first};
    });
    for (int i = 0; i < count; ++i) {
      const Frame frame = source.read().value();
      const std::lock_guard lock(mutex);
      REQUIRE(offered.contains(frame.image.pixels));
      REQUIRE(difference(frame.image, pattern_frame(i)) < coding_error);
    }
  }
}

}  // namespace lktrack::test
