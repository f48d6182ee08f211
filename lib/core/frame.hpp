#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

namespace lktrack {
inline namespace core {

/// An 8-bit gray image in host memory, with rows of exactly `width` bytes. Copies share the pixels.
struct GrayImage {
  int width = 0;
  int height = 0;
  std::shared_ptr<std::uint8_t> pixels;

  bool empty() const { return pixels == nullptr; }
  std::size_t size() const { return static_cast<std::size_t>(width) * height; }
  std::uint8_t* row(int y) const { return pixels.get() + static_cast<std::size_t>(y) * width; }
};

/// Supplies the memory that frames are decoded into, so that a tracker can offer pinned memory.
/// It may be called from several threads, and never blocks.
using ImageAllocator = std::function<GrayImage(int width, int height)>;

/// An image with uninitialised pixels on the heap.
inline GrayImage allocate_image(int width, int height) {
  return {
      width,
      height,
      {new std::uint8_t[static_cast<std::size_t>(width) * height], std::default_delete<std::uint8_t[]>()}};
}

/// One upright frame of a clip.
struct Frame {
  std::int64_t index = 0;
  double time = 0;  ///< Seconds from the clip's first frame.
  GrayImage image;
  GrayImage mask;     ///< Empty, or the size of `image`. Pixels that are 0 are ignored.
  GrayImage right{};  ///< Empty, or what the second camera of a stereo pair shows, at the same size.
};

}  // namespace core
}  // namespace lktrack
