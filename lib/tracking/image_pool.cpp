#include <list>

#include "tracking/opencl.hpp"

namespace lktrack::tracking {
namespace {

/// Mapping an ALLOC_HOST_PTR buffer is OpenCL's way to page-locked memory.
class PixelBlock {
 public:
  explicit PixelBlock(std::size_t size) : size_(size), heap_(new std::uint8_t[size]), pixels_(heap_.get()) {}

  PixelBlock(std::size_t size, const cl::Context& context, cl::CommandQueue queue)
      : size_(size),
        queue_(std::move(queue)),
        buffer_(context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, size) {
    pixels_ = static_cast<std::uint8_t*>(
        queue_.enqueueMapBuffer(buffer_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size));
  }

  ~PixelBlock() {
    if (heap_) return;
    clEnqueueUnmapMemObject(queue_(), buffer_(), pixels_, 0, nullptr, nullptr);
    clFinish(queue_());
  }

  std::size_t size() const { return size_; }
  std::uint8_t* pixels() const { return pixels_; }

 private:
  std::size_t size_;
  cl::CommandQueue queue_;
  cl::Buffer buffer_;
  std::unique_ptr<std::uint8_t[]> heap_;
  std::uint8_t* pixels_;
};

class ImagePool {
 public:
  ImagePool(const cl::Context& context, const cl::Device& device, bool pinned)
      : context_(context), queue_(context, device), pinned_(pinned) {}

  std::shared_ptr<PixelBlock> take(std::size_t size) {
    std::shared_ptr<PixelBlock> stale;  // Freed outside the lock.
    {
      const std::lock_guard lock(mutex_);
      for (auto block = idle_.begin(); block != idle_.end(); ++block) {
        if ((*block)->size() != size) continue;
        std::shared_ptr<PixelBlock> found = std::move(*block);
        idle_.erase(block);
        return found;
      }
      // A batch moves on to other sizes, and the pool must not keep them all.
      if (!idle_.empty()) {
        stale = std::move(idle_.back());
        idle_.pop_back();
      }
    }
    try {
      if (pinned_) return std::make_shared<PixelBlock>(size, context_, queue_);
    } catch (const cl::Error&) {
      // Pinned memory is limited; ordinary memory is only slower.
    }
    return std::make_shared<PixelBlock>(size);
  }

  void give_back(std::shared_ptr<PixelBlock> block) {
    const std::lock_guard lock(mutex_);
    idle_.push_front(std::move(block));
  }

 private:
  cl::Context context_;
  cl::CommandQueue queue_;
  bool pinned_;
  std::mutex mutex_;
  std::list<std::shared_ptr<PixelBlock>> idle_;  ///< The most recently used first.
};

}  // namespace

ImageAllocator make_image_pool(const cl::Context& context, const cl::Device& device, bool pinned) {
  return [pool = std::make_shared<ImagePool>(context, device, pinned)](int width, int height) {
    const std::shared_ptr<PixelBlock> block = pool->take(static_cast<std::size_t>(width) * height);
    return GrayImage{
        width, height, {block->pixels(), [pool, block](std::uint8_t*) { pool->give_back(block); }}};
  };
}

}  // namespace lktrack::tracking
