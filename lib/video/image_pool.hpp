#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "core/frame.hpp"

namespace lktrack::video {

/// Recycles images of one size between threads; fresh memory costs a page fault every 4 KB.
/// An image may outlive the pool.
class ImagePool {
 public:
  ImagePool(int width, int height) : width_(width), height_(height) {}

  GrayImage take() {
    GrayImage image;
    {
      const std::lock_guard lock(spare_->mutex);
      if (!spare_->images.empty()) {
        image = std::move(spare_->images.back());
        spare_->images.pop_back();
      }
    }
    if (image.empty()) image = allocate_image(width_, height_);
    return {width_, height_, {image.pixels.get(), [spare = spare_, image](std::uint8_t*) {
                                const std::lock_guard lock(spare->mutex);
                                spare->images.push_back(image);
                              }}};
  }

 private:
  struct Spare {
    std::mutex mutex;
    std::vector<GrayImage> images;
  };

  int width_;
  int height_;
  std::shared_ptr<Spare> spare_ = std::make_shared<Spare>();
};

}  // namespace lktrack::video
