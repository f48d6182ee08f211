// The samples stand in for generated clips, since GPU machines often lack the ffmpeg command.

#include <catch2/catch.hpp>
#include <random>

#include "clips.hpp"
#include "core/errors.hpp"
#include "core/file_names.hpp"
#include "support/has_message.hpp"
#include "support/skip.hpp"

namespace lktrack::test {
namespace {

const char* const sample_of_three_gops = "sample_videos/orbit/video.mp4";

video::Options on_nvdec() {
  video::Options options;
  options.decoder = video::Decoder::nvdec;
  return options;
}

void skip_without_nvdec() {
  try {
    const video::Source probe(sample_of_three_gops, on_nvdec());
  } catch (const DeviceError& error) {
    if (std::string(error.what()).find("needs an NVIDIA GPU") == std::string::npos) throw;
    skip(error.what());
  }
}

}  // namespace

TEST_CASE("NVDEC for what it cannot decode is a device error") {
  const ClipFolder folder;
  CHECK_THROWS_MATCHES(read_clip(folder.write_pgm("a.pgm", pattern_frame(0)), on_nvdec()), DeviceError,
                       has_message("--decoder auto"));
}

TEST_CASE("NVDEC gives the same frames as software, to the bit", "[gpu]") {
  skip_without_nvdec();
  int clips = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator("sample_videos")) {
    if (!has_video_extension(entry.path())) continue;
    CAPTURE(entry.path());
    const Reading software = read_clip(entry.path());
    video::Options options = on_nvdec();
    for (const std::size_t memory : {1, 100'000'000}) {
      options.memory = memory;
      const Reading hardware = read_clip(entry.path(), options);
      check_same(software, hardware);
      CHECK(hardware.warnings == software.warnings);  // One would tell of a frame that software took over.
    }
    ++clips;
  }
  CHECK(clips > 0);
}

TEST_CASE("NVDEC leaves damage to software, which reports it as it does alone", "[gpu]") {
  skip_without_nvdec();
  const ScratchFolder folder;
  const std::string bytes = read_file(sample_of_three_gops);
  int damaged = 0;
  for (unsigned seed = 0; seed < 30; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    std::string spoiled = bytes;
    const std::size_t place = bytes.size() / 10 + random() % (bytes.size() * 8 / 10);
    for (std::size_t i = 0; i < (seed % 3 == 0 ? 1 : 500); ++i)
      spoiled[place + i] = static_cast<char>(seed % 3 == 1 ? 0 : random());
    const std::filesystem::path clip = folder.write("a.mp4", spoiled);
    const Reading software = read_clip(clip);
    check_same(software, read_clip(clip, on_nvdec()));
    damaged += software.damage.empty() ? 0 : 1;
  }
  CHECK(damaged > 15);
}

}  // namespace lktrack::test
