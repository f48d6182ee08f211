#include "video/masks.hpp"

#include <fmt/format.h>

#include <opencv2/imgproc.hpp>

#include "core/errors.hpp"
#include "core/file_names.hpp"
#include "video/av.hpp"

namespace lktrack::video {
namespace {

bool is_one_image(const std::filesystem::path& mask) {
  std::error_code error;
  return has_image_extension(mask) && std::filesystem::is_regular_file(mask, error);
}

Source open_masks(const Options& clip, std::int64_t first_position) {
  Options options;
  options.threads = clip.threads == 0 ? 0 : std::min(clip.threads, 4);
  options.memory = clip.memory / 8;
  options.interrupted = clip.interrupted;
  if (!is_one_image(clip.mask)) options.start = Position{false, first_position, 0};
  try {
    return {clip.mask, options};
  } catch (const UsageError&) {
    throw InputError(fmt::format("the mask {} ends before --start", clip.mask.string()));
  }
}

}  // namespace

Masks::Masks(const Options& options, const ClipInfo& clip, std::int64_t first_position)
    : source_(open_masks(options, first_position)), width_(clip.width), height_(clip.height) {
  const ClipInfo& mask = source_.info();
  const double scale = static_cast<double>(mask.width) / width_;
  if (std::abs(height_ * scale - mask.height) > std::max(1.0, scale)) {
    throw InputError(
        fmt::format("the mask {} is {}x{} but the frames are {}x{}; it must have their size or shape",
                    options.mask.string(), mask.width, mask.height, width_, height_));
  }
  // Compression rings around edges, so in a lossy file dark gray is black. In a lossless one, 1 is a label.
  const AVCodecDescriptor* codec = avcodec_descriptor_get_by_name(mask.codec.c_str());
  black_ = codec != nullptr && (codec->props & AV_CODEC_PROP_LOSSY) != 0 ? 63 : 0;

  if (is_one_image(options.mask)) {
    const std::optional<Frame> only = source_.read_unstretched();
    if (!only) throw InputError(source_.damage());
    fixed_ = to_mask(only->image);
  } else if (input_files(options.mask) != std::vector{options.mask}) {
    count_ = first_position + mask.declared_frames.value_or(0);
  }
}

GrayImage Masks::at(std::int64_t position) {
  if (!fixed_.empty()) return fixed_;
  try {
    while (!ahead_ || ahead_->index < position) {
      ahead_ = source_.read_unstretched();
      if (!ahead_) return {};
    }
  } catch (const UsageError&) {  // The masks end before the first frame that is wanted.
    return {};
  }
  return ahead_->index == position ? to_mask(ahead_->image) : GrayImage{};
}

bool Masks::hides_all() const {
  return !fixed_.empty() && cv::countNonZero(cv::Mat(height_, width_, CV_8U, fixed_.pixels.get())) == 0;
}

GrayImage Masks::to_mask(const GrayImage& image) const {
  GrayImage mask = allocate_image(width_, height_);
  cv::Mat pixels(height_, width_, CV_8U, mask.pixels.get());
  cv::resize(cv::Mat(image.height, image.width, CV_8U, image.pixels.get()), pixels, pixels.size(), 0, 0,
             cv::INTER_NEAREST_EXACT);
  cv::compare(pixels, black_, pixels, cv::CMP_GT);
  return mask;
}

}  // namespace lktrack::video
