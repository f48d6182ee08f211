#include "video/opencv_decoder.hpp"

#include <fmt/core.h>

#include <opencv2/core.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/videoio.hpp>

#include "core/errors.hpp"
#include "video/convert.hpp"

namespace lktrack::video {
namespace {

/// A frame with a copy of an 8-bit, 16-bit or float image of one or three channels; null for anything else.
AvPointer<AVFrame> frame_from_image(const cv::Mat& image) {
  const bool colour = image.channels() == 3;
  AvPointer<AVFrame> frame = own(av_frame_alloc());
  frame->width = image.cols;
  frame->height = image.rows;
  frame->format = image.depth() == CV_8U    ? (colour ? AV_PIX_FMT_BGR24 : AV_PIX_FMT_GRAY8)
                  : image.depth() == CV_16U ? (colour ? AV_PIX_FMT_BGR48 : AV_PIX_FMT_GRAY16)
                  : image.depth() == CV_32F ? (colour ? AV_PIX_FMT_GBRPF32 : AV_PIX_FMT_GRAYF32)
                                            : AV_PIX_FMT_NONE;
  if ((!colour && image.channels() != 1) || av_frame_get_buffer(frame.get(), 0) < 0) return nullptr;
  const auto plane = [&](int i, int type) {
    return cv::Mat(image.size(), type, frame->data[i], frame->linesize[i]);
  };
  if (frame->format == AV_PIX_FMT_GBRPF32) {
    cv::Mat blue_green_red[] = {plane(1, CV_32F), plane(0, CV_32F), plane(2, CV_32F)};
    cv::split(image, blue_green_red);
  } else {
    image.copyTo(plane(0, image.type()));
  }
  return frame;
}

class OpenCvVideo : public PictureStream {
 public:
  OpenCvVideo(const std::filesystem::path& file, std::unique_ptr<PictureStream> reference,
              std::vector<std::string>& warnings)
      : name_(file.string()), reference_(std::move(reference)), warnings_(warnings) {
    // An absolute path cannot be taken for a URL, and the file is already known not to be a playlist.
    capture_.open(std::filesystem::absolute(file).string(), cv::CAP_FFMPEG);
    capture_.set(cv::CAP_PROP_ORIENTATION_AUTO, 0);
  }

  std::optional<Picture> next() override {
    std::optional<Picture> picture = reference_->next();
    if (!picture || !trusted_) return picture;
    AvPointer<AVFrame> frame = picture->frame ? capture(*picture) : nullptr;
    if (frame) {
      av_frame_copy_props(frame.get(), picture->frame.get());
      picture->frame = std::move(frame);
      ++captured_;
    } else {
      trusted_ = false;
      warnings_.push_back(fmt::format(
          "OpenCV cannot read {} correctly after {} frames; FFmpeg decodes the rest", name_, captured_));
    }
    return picture;
  }

 private:
  AvPointer<AVFrame> capture(const Picture& expected) {
    // VideoCapture gives up after a few thousand packets of other streams, and recovers when asked again.
    constexpr int attempts = 100;
    for (int attempt = 0; attempt < attempts; ++attempt) {
      if (!capture_.read(image_)) continue;
      const bool fits = image_.cols == expected.width && image_.rows == expected.height;
      return fits ? frame_from_image(image_) : nullptr;
    }
    return nullptr;
  }

  std::string name_;
  std::unique_ptr<PictureStream> reference_;
  std::vector<std::string>& warnings_;
  cv::VideoCapture capture_;
  cv::Mat image_;
  std::int64_t captured_ = 0;
  bool trusted_ = true;
};

class OpenCvImages : public PictureStream {
 public:
  explicit OpenCvImages(PacketQueue& packets) : packets_(packets) {}

  std::optional<Picture> next() override {
    const std::optional<Packet> packet = packets_.pop();
    return packet ? std::optional(decode_image_with_opencv(*packet)) : std::nullopt;
  }

 private:
  PacketQueue& packets_;
};

}  // namespace

std::unique_ptr<PictureStream> decode_video_with_opencv(const std::filesystem::path& file,
                                                        std::unique_ptr<PictureStream> reference,
                                                        std::vector<std::string>& warnings) {
  return std::make_unique<OpenCvVideo>(file, std::move(reference), warnings);
}

void check_opencv_accepts(const StreamInfo& stream, const AVFrame& sample) {
  const AVPixFmtDescriptor& pixels = *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(sample.format));
  const bool yuv = pixels.nb_components >= 3 && (pixels.flags & AV_PIX_FMT_FLAG_RGB) == 0;
  const bool clips = yuv && is_full_range(sample) && !std::string_view(pixels.name).starts_with("yuvj");
  if (!stream.is_pipe && !clips) return;
  throw InputError(fmt::format("OpenCV cannot read {} ({}); use --decoder auto", stream.name,
                               clips ? "it would clip its full range" : "it is a pipe"));
}

std::unique_ptr<PictureStream> decode_images_with_opencv(PacketQueue& packets) {
  return std::make_unique<OpenCvImages>(packets);
}

Picture decode_image_with_opencv(const Packet& packet) {
  Picture picture{Picture::Kind::undecodable, packet.stamp};
  cv::Mat image;
  try {
    // OpenCV turns JPEG and TIFF upright itself.
    image = cv::imdecode(cv::Mat(1, packet.data->size, CV_8U, packet.data->data),
                         cv::IMREAD_ANYDEPTH | cv::IMREAD_ANYCOLOR);
  } catch (const cv::Exception&) {
    return picture;
  }
  if (!image.empty()) picture.frame = frame_from_image(image);
  if (!picture.frame) return picture;
  picture.kind = Picture::Kind::good;
  picture.stamp.orientation.reset();
  picture.width = image.cols;
  picture.height = image.rows;
  return picture;
}

}  // namespace lktrack::video
