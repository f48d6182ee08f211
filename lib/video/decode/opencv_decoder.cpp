#include "video/decode/opencv_decoder.hpp"

#include <fmt/format.h>

#include <opencv2/core.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/videoio.hpp>

#include "video/convert/contrast.hpp"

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
  OpenCvVideo(const std::filesystem::path& file, const FrameLayout& layout,
              std::unique_ptr<PictureStream> reference, std::vector<std::string>& warnings)
      : name_(file.string()),
        reference_(std::move(reference)),
        warnings_(warnings),
        converter_(layout),
        expected_gray_(allocate_image(layout.width, layout.height)) {
    // An absolute path cannot be taken for a URL, and the file is already known not to be a playlist.
    capture_.open(std::filesystem::absolute(file).string(), cv::CAP_FFMPEG);
    capture_.set(cv::CAP_PROP_ORIENTATION_AUTO, 0);
  }

  std::optional<Picture> next() override {
    std::optional<Picture> picture = reference_->next();
    if (!picture || !trusted_) return picture;
    if (std::optional<Picture> captured = picture->frame ? capture(*picture) : std::nullopt) {
      ++captured_;
      // A stretch would magnify VideoCapture's rounding to 8-bit colour.
      return looks_dim(expected_gray_) ? std::move(picture) : std::move(captured);
    }
    trusted_ = false;
    warnings_.push_back(
        fmt::format("OpenCV misreads {} after {} frames; FFmpeg decodes the rest", name_, captured_));
    return picture;
  }

 private:
  /// The next frame, if it shows the expected picture.
  std::optional<Picture> capture(const Picture& expected) {
    constexpr int attempts = 100;
    constexpr double rounding = 2.5;  // VideoCapture goes from YUV through 8-bit colour, and truncates.
    // It gives up after a few thousand packets of other streams, and recovers when asked again.
    for (int attempt = 0; attempt < attempts && !capture_.read(image_);) ++attempt;
    if (image_.cols != expected.width || image_.rows != expected.height) return {};
    Picture picture{expected.kind, expected.stamp, frame_from_image(image_), {}, image_.cols, image_.rows};
    if (!picture.frame || av_frame_copy_props(picture.frame.get(), expected.frame.get()) < 0) return {};
    converter_.to_gray(expected, expected_gray_);
    converter_.to_gray(picture, picture.gray = allocate_image(expected_gray_.width, expected_gray_.height));
    const auto pixels = [](const GrayImage& image) {
      return cv::Mat(image.height, image.width, CV_8U, image.pixels.get());
    };
    const double error = cv::norm(pixels(picture.gray), pixels(expected_gray_), cv::NORM_L1);
    if (error > rounding * static_cast<double>(expected_gray_.size())) return {};
    return picture;
  }

  std::string name_;
  std::unique_ptr<PictureStream> reference_;
  std::vector<std::string>& warnings_;
  Converter converter_;
  GrayImage expected_gray_;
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
                                                        const FrameLayout& layout,
                                                        std::unique_ptr<PictureStream> reference,
                                                        std::vector<std::string>& warnings) {
  return std::make_unique<OpenCvVideo>(file, layout, std::move(reference), warnings);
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
