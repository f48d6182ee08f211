#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <catch2/catch.hpp>

#include "clips.hpp"
#include "core/errors.hpp"
#include "support/has_message.hpp"

namespace lktrack::test {

TEST_CASE("what is not a video is refused by name, with the cause") {
  const ClipFolder folder;
  const auto refused = [](const std::filesystem::path& input, const std::string& cause) {
    CAPTURE(input);
    CHECK_THROWS_MATCHES(read_clip(input), InputError, has_message(cause));
    CHECK_THROWS_MATCHES(read_clip(input), InputError, has_message(input.filename().string()));
  };
  refused(folder / "missing.mp4", "No such file");
  refused(folder / "missing.png", "No such file");
  refused(folder / "missing%04d.png", "pattern");
  refused(folder.write("empty.mp4", ""), "is empty");
  refused(folder.write("empty.png", ""), "is empty");
  std::string words;
  for (int i = 0; i < 500; ++i) words += "These are only words.\n";
  for (const char* name : {"words.txt", "words.mp4", "words.png", "words"})
    refused(folder.write(name, words), "not a");

  folder.write_pgm("cover.pgm", pattern_frame(0));
  folder.ffmpeg(
      "-f lavfi -i sine=d=0.2 -i cover.pgm -map 0 sound.wav -map 0 -map 1 -c:v png -disposition:v "
      "attached_pic song.m4a");
  refused(folder / "sound.wav", "no video");
  refused(folder / "song.m4a", "no video");

  std::filesystem::create_directory(folder / "clips");
  refused(folder / "clips", "no images");
  const std::string whole = read_file(folder.encode("clips/a.mp4", "-pix_fmt yuv420p"));
  refused(folder / "clips", "lktrack batch");
  refused(folder.write("unfinished.mp4", whole.substr(0, whole.size() / 2)), "index is missing");
}

TEST_CASE("an MP4 with its index at the end is refused from a pipe, with the way out") {
  const ClipFolder folder;
  const std::filesystem::path clip = folder.encode("a.mp4", "-pix_fmt yuv420p -qp 0", 40, 320, 240);
  CHECK_THROWS_MATCHES(read_through_pipe(clip), InputError, has_message("from a pipe"));
}

TEST_CASE("frames past the limits are refused from their header") {
  const ClipFolder folder;
  CHECK_THROWS_MATCHES(read_clip(folder.write("a.y4m", "YUV4MPEG2 W12000 H12000 F25:1 C420\nFRAME\n")),
                       InputError, has_message("limit"));
  CHECK_THROWS_MATCHES(read_clip(folder.write("a.pgm", "P5 12000 12000 255\n" + std::string(100, 'x'))),
                       InputError, has_message("limit"));
  CHECK_THROWS_MATCHES(read_clip(folder.write("b.pgm", "P5 90000 90000 255\n" + std::string(100, 'x'))),
                       InputError, has_message("limit"));
  CHECK_THROWS_MATCHES(read_clip(folder.write_pgm("wide.pgm", pattern_frame(0, 20000, 2))), InputError,
                       has_message("limit"));
}

TEST_CASE("no name or playlist opens another file") {
  const ClipFolder folder;
  const std::filesystem::path other = folder.encode("other.ts", "-pix_fmt yuv420p -c:v libx264");
  const int watcher = inotify_init1(IN_NONBLOCK);
  REQUIRE(inotify_add_watch(watcher, other.c_str(), IN_OPEN) >= 0);
  const auto was_opened = [&] {
    char events[1024];
    return read(watcher, events, sizeof events) > 0;
  };
  const std::string concat = "ffconcat version 1.0\nfile other.ts\n";
  const std::string hls =
      "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n" + other.string() + "\n#EXT-X-ENDLIST\n";
  video::Options options;
  options.decoder = GENERATE(video::Decoder::automatic, video::Decoder::opencv);
  for (const std::filesystem::path& input :
       {folder.write("list.ffconcat", concat), folder.write("concat.mp4", concat),
        folder.write("list.m3u8", hls), folder.write("hls.avi", hls), folder.write("hls.png", hls)}) {
    CAPTURE(input);
    CHECK_THROWS_AS(read_clip(input, options), InputError);
    CHECK_THROWS_AS(read_through_pipe(input, options), InputError);
  }
  for (const std::string prefix : {"file:", "file://", "concat:", "cache:"}) {
    CHECK_THROWS_MATCHES(read_clip(prefix + other.string(), options), InputError,
                         has_message("No such file"));
  }
  CHECK_FALSE(was_opened());
  read_clip(other, options);
  CHECK(was_opened());
  close(watcher);
}

TEST_CASE("an interruption ends the wait for a silent pipe") {
  const ClipFolder folder;
  REQUIRE(mkfifo((folder / "pipe").c_str(), 0600) == 0);
  std::atomic<int> polls = 0;
  video::Options options;
  options.interrupted = [&] { return ++polls > 2; };
  CHECK_THROWS_AS(read_clip(folder / "pipe", options), InputError);
  CHECK(polls > 2);
}

}  // namespace lktrack::test
