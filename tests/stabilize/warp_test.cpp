#include <catch2/catch.hpp>

#include "core/errors.hpp"
#include "export/mp4_writer.hpp"
#include "stabilize/warper.hpp"
#include "support/scratch_folder.hpp"
#include "support/skip.hpp"
#include "tracking/opencl.hpp"
#include "video/demux/container.hpp"

namespace lktrack::stabilize {
namespace {

/// A smooth picture from 0 to 1, whose value between pixels is known.
double waves(const Vec2d& pixel, int plane) {
  return 0.5 + 0.2 * std::sin(0.15 * pixel[0] + plane) + 0.2 * std::cos(0.12 * pixel[1]);
}

/// Calls visit(plane, sample, pixel) for each sample of a frame of 10 bits, with its colour sited on the
/// left.
template <class Visit>
void for_each_sample(const AVFrame& frame, const Visit& visit) {
  for (int plane = 0; plane < 3; ++plane) {
    const int step = plane > 0 ? 2 : 1;
    for (int y = 0; y * step < frame.height; ++y) {
      auto* row = reinterpret_cast<std::uint16_t*>(frame.data[plane] + y * frame.linesize[plane]);
      for (int x = 0; x * step < frame.width; ++x)
        visit(plane, row[x], Vec2d{1.0 * x * step, y * step + (step - 1) / 2.0});
    }
  }
}

/// The largest error of a warped frame, in steps of its 10 bits. The source is stored on its side.
double warp_error(const std::shared_ptr<tracking::TrackerDevice>& device) {
  const video::PlanarFormat format{.width = 101, .height = 75, .bits = 10, .orientation = {90, false}};
  const auto source = format.make_frame();
  for_each_sample(*source, [](int plane, std::uint16_t& sample, const Vec2d& pixel) {
    sample = static_cast<std::uint16_t>(std::lround(1023 * waves(pixel, plane)));
  });
  Shot shot;
  shot.lens = centred_camera(75, 101, 120);
  shot.readout = -0.02;
  shot.reads_along_x = true;
  shot.kept = 0.8;
  FrameMotion motion;
  motion.correction = {0.005, -0.01, 0.03, 0.01, 0.02, 0};
  motion.sweep = {0.01, 0.01, 0, 0, 0, 0};
  const auto result = Warper(device, format).warp(*source, shot, motion);
  REQUIRE((result->width == 100 && result->height == 74));
  double largest = 0;
  for_each_sample(*result, [&](int plane, std::uint16_t sample, const Vec2d& pixel) {
    const Vec2d upright =
        SourceView(shot, motion).pixel_of(shot.steady_ray({74 - pixel[1], pixel[0]}, shot.kept));
    largest = std::max(largest, std::abs(sample - 1023 * waves({upright[1], 74 - upright[0]}, plane)));
  });
  return largest;
}

TEST_CASE("the warp puts every plane in its place, to the last of 10 bits") {
  const auto device = std::make_shared<tracking::TrackerDevice>("cpu");
  CHECK(warp_error(device) < 2.5);  // An error of a tenth of a pixel would give 3, and so would 8 bits.
  device->impl().limits.allocation = 10'000;
  CHECK_THROWS_AS(warp_error(device), DeviceError);
}

TEST_CASE("the warp is as exact on a GPU") {
  if (std::ranges::count(tracking::list_opencl_devices(), tracking::OpenClDeviceInfo::Type::gpu,
                         &tracking::OpenClDeviceInfo::type) == 0)
    test::skip("there is no OpenCL GPU");
  CHECK(warp_error(std::make_shared<tracking::TrackerDevice>("gpu")) < 2.5);
}

TEST_CASE("a capped video keeps to its rate, and has a key frame every two seconds") {
  const video::VideoCodec codec = GENERATE(video::VideoCodec::h264, video::VideoCodec::vp9);
  if (!video::has_encoder(codec)) test::skip("this FFmpeg lacks one of the encoders");
  constexpr int cap = 100'000, seconds = 8, rate = 10;
  const test::ScratchFolder folder;
  io::OutputFile file(folder / "capped.mp4");
  video::ClipInfo clip;
  clip.width = 96;
  clip.height = 64;
  clip.fps = rate;
  exports::Mp4Writer writer(file, clip, cap, codec);
  cv::Mat picture(clip.height, clip.width, CV_8UC3);
  std::uint32_t noise = 1;
  for (int i = 0; i < seconds * rate; ++i) {
    for (std::uint8_t& value : std::span(picture.data, 3 * picture.total()))
      value = (noise = noise * 1664525 + 1013904223) >> 25;
    writer.add(picture, 1.0 * i / rate);
  }
  writer.finish();
  file.commit();

  const video::Container written(file.path(), [] { return false; });
  CHECK(written.video().codecpar->codec_id ==
        (codec == video::VideoCodec::vp9 ? AV_CODEC_ID_VP9 : AV_CODEC_ID_H264));
  int frames = 0, since_key = 0, bytes = 0;
  for (const auto packet = video::own(av_packet_alloc()); av_read_frame(&written.format(), packet.get()) == 0;
       ++frames) {
    since_key = (packet->flags & AV_PKT_FLAG_KEY) != 0 ? 0 : since_key + 1;
    CHECK(since_key < 2 * rate);
    bytes += packet->size;
    av_packet_unref(packet.get());
  }
  CHECK(frames == seconds * rate);
  CHECK(8 * bytes <= cap * (seconds + 2));  // The buffer holds two seconds.
}

}  // namespace
}  // namespace lktrack::stabilize
