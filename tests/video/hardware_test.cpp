// The hand-over between software and a video engine, with a software decoder in the engine's place.

#include <atomic>
#include <catch2/catch.hpp>
#include <fstream>
#include <random>
#include <utility>

#include "clips.hpp"
#include "video/decode/codec.hpp"
#include "video/decode/parallel_decoder.hpp"
#include "video/demux/demuxer.hpp"

namespace lktrack::test {
namespace {

using video::Picture;

/// Fails on damage, and pretends to on the packets whose size is a multiple of `quirk`.
class StandInEngine : public video::HardwareDecoder {
 public:
  StandInEngine(const video::StreamInfo& stream, int quirk) : stream_(stream), quirk_(quirk) {}

  Result decode(const AVPacket* packet, std::int64_t number) override {
    if (!codec_)
      codec_ = std::make_unique<video::Codec>(stream_, stream_.codec->codec_id, video::CodecOptions{});
    Result result;
    if (packet != nullptr && packet->size % quirk_ == 0) result.damaged = number;
    result.decoded = !result.damaged && codec_->send(packet, number) == 0;
    for (video::AvPointer<AVFrame> frame; result.decoded && codec_->receive(frame) == 0;)
      result.shown.push_back(std::exchange(frame, nullptr));
    result.decoded = result.decoded && !codec_->take_complaint();
    if (!result.decoded || packet == nullptr) codec_.reset();
    return result;
  }

 private:
  const video::StreamInfo& stream_;
  int quirk_;
  std::unique_ptr<video::Codec> codec_;
};

struct Trial {
  video::DecodeBudget budget{1, 1};
  int engines = 0;
  std::int64_t after_packets = 0;
  int quirk = INT_MAX;
  std::size_t wanted = SIZE_MAX;
  double software_share = 0;
};

struct Decoding {
  std::vector<std::tuple<Picture::Kind, double, std::size_t>> pictures;  ///< With time and checksum.
  std::string makers;  ///< For each picture `s` for software, `h` for hardware, or `?` if that doubted it.
  int openings = 0;
  int decoders = 0;
};

Decoding decode_with(const std::filesystem::path& clip, const Trial& trial) {
  video::PacketQueue packets(video::open_demuxer(clip, [] { return false; }));
  const video::AvPointer<AVFrame> sample = video::own(av_frame_alloc());
  sample->format = AV_PIX_FMT_YUV420P;
  sample->width = clip_width;
  sample->height = clip_height;
  const video::FrameLayout layout{clip_width, clip_height, {}, false};
  std::atomic<int> openings = 0, decoders = 0;
  const auto open = [&]() -> video::Hardware {
    ++openings;
    return {trial.engines,
            [&] {
              ++decoders;
              return std::make_unique<StandInEngine>(packets.source().info(), trial.quirk);
            },
            trial.software_share};
  };
  Decoding decoding;
  auto stream = decode_for_gray(packets, layout, *sample, trial.budget, {open, trial.after_packets});
  for (std::optional<Picture> picture;
       decoding.pictures.size() < trial.wanted && (picture = stream->next());) {
    if (picture->frame)
      video::Converter(layout).to_gray(*picture, picture->gray = allocate_image(clip_width, clip_height));
    const std::string_view pixels(reinterpret_cast<const char*>(picture->gray.pixels.get()),
                                  picture->gray.size());
    if (picture->kind == Picture::Kind::warning) continue;
    decoding.pictures.emplace_back(picture->kind, picture->stamp.time.value_or(0),
                                   std::hash<std::string_view>()(pixels));
    decoding.makers += picture->by_hardware ? 'h' : picture->stamp.doubtful ? '?' : 's';
  }
  stream.reset();
  decoding.openings = openings;
  decoding.decoders = decoders;
  return decoding;
}

constexpr video::DecodeBudget trial_budgets[] = {{1, 1}, {2, 600'000}, {16, 1'500'000}, {16, 100'000'000}};
constexpr const char* gops_of_30 = "-pix_fmt yuv420p -c:v libx264 -crf 12 -g 30 -sc_threshold 0";

}  // namespace

TEST_CASE("hardware takes over at the same frame whatever the budget") {
  const ClipFolder folder;
  const std::filesystem::path clip = folder.encode("a.mp4", gops_of_30, 240);
  const Decoding software = decode_with(clip, {});
  CHECK(software.makers == std::string(240, 's'));
  for (const video::DecodeBudget& budget : trial_budgets) {
    for (const auto& [after_packets, in_software] : {std::pair(0, 0), {1, 30}, {100, 120}, {240, 240}}) {
      CAPTURE(budget.threads, budget.memory, after_packets);
      const Decoding mixed = decode_with(clip, {budget, 7, after_packets});
      CHECK(mixed.pictures == software.pictures);
      CHECK(mixed.makers == std::string(in_software, 's') + std::string(240 - in_software, 'h'));
      CHECK(mixed.openings == (in_software < 240 ? 1 : 0));
    }
    CHECK(decode_with(clip, {budget, 0, 40}).pictures == software.pictures);
    CHECK(decode_with(clip, {budget, 7, 40, INT_MAX, 100}).makers ==
          std::string(60, 's') + std::string(40, 'h'));
  }
}

TEST_CASE("one engine and the cores take turns at the same frames whatever the budget") {
  const ClipFolder folder;
  const std::filesystem::path clip = folder.encode("a.mp4", gops_of_30, 240);
  const Decoding software = decode_with(clip, {});
  for (const video::DecodeBudget& budget : trial_budgets) {
    for (const auto& [share, runs] : {std::pair(0.25, "shhhshhh"), {0.5, "shshshsh"}, {0.75, "shssshss"}}) {
      CAPTURE(budget.threads, budget.memory, share);
      const Decoding mixed = decode_with(clip, {budget, 1, 1, INT_MAX, SIZE_MAX, share});
      CHECK(mixed.pictures == software.pictures);
      std::string makers;
      for (const char maker : std::string_view(runs)) makers.append(30, maker);
      CHECK(mixed.makers == makers);
    }
    CHECK(decode_with(clip, {budget, 1, 1, 13, SIZE_MAX, 0.5}).pictures == software.pictures);
    CHECK(decode_with(clip, {budget, 1, 1, INT_MAX, 70, 0.5}).pictures.size() == 70);
  }
}

TEST_CASE("the cores help a GPU with few video engines, if there are cores to spare") {
  CHECK(video::software_share(2, 1) == 0);
  CHECK(video::software_share(16, 7) == 0);
  CHECK(video::software_share(13, 1) == 0.5);
  CHECK(video::software_share(13, 2) == Approx(1.0 / 3));
}

TEST_CASE("a long clip gets more of a GPU's video engines, and never more than there are") {
  const video::LanePlan plan{.lanes = 6, .frames_ahead = 300};
  CHECK(plan.hardware_lanes(7, 30, 0) == 4);
  CHECK(plan.hardware_lanes(7, 30, 10'000) == 6);
  CHECK(plan.hardware_lanes(2, 30, 10'000) == 2);
}

TEST_CASE("lanes that join a long clip lose and repeat no frame") {
  const ClipFolder folder;
  const std::filesystem::path once = folder.encode("a.h264", gops_of_30, 30), clip = folder / "long.h264";
  std::ofstream file(clip, std::ios::binary);
  for (int i = 0; i < 150; ++i) file << std::ifstream(once, std::ios::binary).rdbuf();
  file.close();
  const Decoding mixed = decode_with(clip, {{16, 100'000'000}, 7});
  CHECK(mixed.decoders == 6);
  CHECK(mixed.pictures == decode_with(clip, {}).pictures);
}

TEST_CASE("software goes on where hardware fails, and no frame is lost or repeated") {
  const std::string gop = GENERATE("", " -x264-params open-gop=1");
  const ClipFolder folder;
  const std::filesystem::path clip = folder.encode("a.mp4", gops_of_30 + gop, 240);
  const Decoding software = decode_with(clip, {});
  std::string makers;
  for (const video::DecodeBudget& budget : trial_budgets) {
    for (const int quirk : {1, 13, 47, 83}) {
      CAPTURE(gop, budget.threads, budget.memory, quirk);
      const Decoding mixed = decode_with(clip, {budget, 7, 0, quirk});
      CHECK(mixed.pictures == software.pictures);
      makers += mixed.makers;
    }
  }
  CHECK_THAT(makers, Catch::Contains("hs") && Catch::Contains("?"));
}

TEST_CASE("damage gives the same pictures with hardware as without") {
  const ClipFolder folder;
  const std::string bytes = read_file(folder.encode("a.mp4", gops_of_30, 120));
  int spoiled = 0;
  for (unsigned seed = 0; seed < 20; ++seed) {
    CAPTURE(seed);
    const std::size_t place = bytes.size() / 10 + std::mt19937(seed)() % (bytes.size() * 7 / 10);
    const std::filesystem::path clip = folder.write("b.mp4", std::string(bytes).replace(place, 20, 20, 'x'));
    const Decoding software = decode_with(clip, {});
    CHECK(decode_with(clip, {trial_budgets[seed % 4], 7}).pictures == software.pictures);
    for (const auto& [kind, time, checksum] : software.pictures)
      spoiled += kind != Picture::Kind::good ? 1 : 0;
  }
  CHECK(spoiled > 0);
}

}  // namespace lktrack::test
