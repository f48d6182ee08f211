#include "video/picture_stack.hpp"

#include <algorithm>

namespace lktrack::video {
namespace {

/// Longer groups would save little more decoding.
constexpr std::uint64_t most_in_memory = 128, most_on_disk = 1024;

std::uint64_t free_temporary_bytes() {
  std::error_code error;
  const std::filesystem::path folder = std::filesystem::temp_directory_path(error);
  if (error) return 0;
  const std::filesystem::space_info space = std::filesystem::space(folder, error);
  return error ? 0 : space.available;
}

}  // namespace

PictureStack::PictureStack(const ClipInfo& clip, bool has_masks, std::size_t memory) : has_masks_(has_masks) {
  const std::uint64_t bytes = std::uint64_t{has_masks ? 4U : 3U} * clip.width * clip.height;
  in_memory_ = std::clamp<std::uint64_t>(memory / 5 / bytes, 1, most_in_memory);
  on_disk_ = std::min(std::min<std::uint64_t>(memory, free_temporary_bytes() / 16) / bytes, most_on_disk);
}

void PictureStack::push(ColourFrame frame, GrayImage mask, std::int64_t last_index) {
  Entry& entry = entries_.emplace_back(Entry{std::move(frame), std::move(mask), {}});
  if (last_index - entry.frame.index < in_memory_) return;
  if (!spool_) spool_.emplace();
  entry.offset = spool_->size();
  spool_->append(std::as_bytes(std::span(entry.frame.bgr)));
  if (has_masks_) spool_->append(std::as_bytes(std::span(entry.mask.pixels.get(), entry.mask.size())));
  entry.frame.bgr = std::vector<std::uint8_t>();
  entry.mask = {};
}

bool PictureStack::pop(ColourFrame& frame, GrayImage& mask) {
  if (entries_.empty()) return false;
  Entry& entry = entries_.back();
  if (entry.offset && spool_) {
    entry.frame.bgr = std::move(frame.bgr);  // Saves an allocation.
    entry.frame.bgr.resize(std::size_t{3} * entry.frame.width * entry.frame.height);
    spool_->read(*entry.offset, std::as_writable_bytes(std::span(entry.frame.bgr)));
    if (has_masks_) {
      entry.mask = allocate_image(entry.frame.width, entry.frame.height);
      spool_->read(*entry.offset + entry.frame.bgr.size(),
                   std::as_writable_bytes(std::span(entry.mask.pixels.get(), entry.mask.size())));
    }
  }
  frame = std::move(entry.frame);
  mask = std::move(entry.mask);
  entries_.pop_back();
  return true;
}

}  // namespace lktrack::video
