#pragma once

#include <cstdint>
#include <vector>

namespace lktrack::render {

/// Red, green and blue in 16-bit fields of one word, so that one multiplication scales all three.
using Colour = std::uint64_t;

inline constexpr Colour colour_bytes = 0x00ff'00ff'00ff;

/// From a at 0 to b at 256.
inline Colour blend(Colour a, Colour b, unsigned share) {
  return (a * (256 - share) + b * share + 0x0080'0080'0080) >> 8 & colour_bytes;
}

/// A collage of overlapping shapes of all sizes, which has corners at every scale, with its mipmaps.
class Texture {
 public:
  Texture(int width, int height, double texels_per_metre, std::uint64_t seed);

  /// The mean over about `footprint` texels around (u, v). Edge texels repeat outside.
  Colour sample(float u, float v, float footprint) const;

 private:
  struct Mipmap {
    int width;
    int height;
    std::vector<Colour> texels;
  };

  Colour bilinear(int level, float u, float v) const;

  std::vector<Mipmap> levels_;
};

}  // namespace lktrack::render
