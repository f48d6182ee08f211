#pragma once

#include <algorithm>
#include <list>
#include <mutex>

#include "core/frame.hpp"

namespace lktrack {
inline namespace core {

/// Recycles images between threads. Fresh memory costs a page fault every 4 KB, and pinned memory much more.
class ImagePool {
 public:
  explicit ImagePool(ImageAllocator fresh = allocate_image) : fresh_(std::move(fresh)) {}

  /// An ImageAllocator. The image may outlive the pool.
  GrayImage operator()(int width, int height) const {
    GrayImage image = take_idle(width, height);
    if (image.width != width || image.height != height) image = fresh_(width, height);
    return {width, height, {image.pixels.get(), [idle = idle_, image](std::uint8_t*) {
                              const std::lock_guard lock(idle->mutex);
                              idle->images.push_front(image);
                            }}};
  }

  /// Frees the stalest idle image, if there is one.
  void free_one() const { take_idle(0, 0); }

 private:
  struct Idle {
    std::mutex mutex;
    std::list<GrayImage> images;  ///< The most recently used first.
  };

  /// If none has this size, the stalest, to be freed: a batch moves on to other sizes.
  GrayImage take_idle(int width, int height) const {
    const std::lock_guard lock(idle_->mutex);
    std::list<GrayImage>& images = idle_->images;
    if (images.empty()) return {};
    const auto found = std::find_if(images.begin(), std::prev(images.end()), [&](const GrayImage& image) {
      return image.width == width && image.height == height;
    });
    GrayImage image = std::move(*found);
    images.erase(found);
    return image;
  }

  ImageAllocator fresh_;
  std::shared_ptr<Idle> idle_ = std::make_shared<Idle>();
};

}  // namespace core
}  // namespace lktrack
