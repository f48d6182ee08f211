#include <array>
#include <bit>
#include <catch2/catch.hpp>

#include "clips.hpp"
#include "video/convert/convert.hpp"

namespace lktrack::test {
namespace {

struct Light {
  float value;
  std::uint16_t half;
  int srgb;
};

constexpr std::array<Light, 7> lights = {{{0, 0, 0},
                                          {0.03125F, 0x2800, 49},
                                          {0.25F, 0x3400, 137},
                                          {0.5F, 0x3800, 188},
                                          {1, 0x3c00, 255},
                                          {8, 0x4800, 255},
                                          {-1, 0xbc00, 0}}};

/// Differs between neighbours, rows and channels.
const Light& light_at(int x, int y, int channel) {
  return lights[(x + 3 * y + channel) % lights.size()];
}

video::Picture float_picture(const AVPixFmtDescriptor& pixels, int width, int height) {
  video::Picture picture;
  picture.frame = video::own(av_frame_alloc());
  AVFrame& frame = *picture.frame;
  frame.format = av_pix_fmt_desc_get_id(&pixels);
  frame.width = width;
  frame.height = height;
  REQUIRE(av_frame_get_buffer(&frame, 0) == 0);
  for (int channel = 0; channel < pixels.nb_components; ++channel) {
    const AVComponentDescriptor& place = pixels.comp[channel];
    const int size = place.depth / 8;
    for (int i = 0; i < width * height; ++i) {
      const int x = i % width, y = i / width;
      const Light& light = light_at(x, y, channel);
      const std::uint32_t bits = size == 2 ? light.half : std::bit_cast<std::uint32_t>(light.value);
      const int offset = y * frame.linesize[place.plane] + x * place.step + place.offset;
      for (int byte = 0; byte < size; ++byte) {
        const int shift = 8 * ((pixels.flags & AV_PIX_FMT_FLAG_BE) != 0 ? size - 1 - byte : byte);
        frame.data[place.plane][offset + byte] = static_cast<std::uint8_t>(bits >> shift);
      }
    }
  }
  return picture;
}

}  // namespace

TEST_CASE("every floating-point pixel format of this FFmpeg is read as linear light") {
  constexpr int width = 9, height = 3;
  int formats = 0;
  for (const AVPixFmtDescriptor* pixels = nullptr; (pixels = av_pix_fmt_desc_next(pixels)) != nullptr;) {
    if ((pixels->flags & AV_PIX_FMT_FLAG_FLOAT) == 0) continue;
    CAPTURE(pixels->name);
    ++formats;
    const video::Picture picture = float_picture(*pixels, width, height);
    video::Converter converter({width, height, {}, false});
    std::array<std::array<std::uint8_t, 3>, std::size_t{width} * height> bgr{};
    const GrayImage gray = allocate_image(width, height);
    converter.to_bgr(picture, bgr[0].data());
    converter.to_gray(picture, gray);
    for (int i = 0; i < width * height; ++i) {
      const auto expected = [&](int channel) {
        return light_at(i % width, i / width, pixels->nb_components < 3 ? 0 : channel).srgb;
      };
      for (int channel = 0; channel < 3; ++channel) REQUIRE(int{bgr[i][2 - channel]} == expected(channel));
      REQUIRE(int{gray.pixels.get()[i]} ==
              Approx(0.299 * expected(0) + 0.587 * expected(1) + 0.114 * expected(2)).margin(1));
    }
  }
  CHECK(formats >= 6);
}

}  // namespace lktrack::test
