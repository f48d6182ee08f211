#include "video/demux/camera.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/videodev2.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <atomic>
#include <opencv2/imgproc.hpp>
#include <opencv2/videoio.hpp>

#include "core/errors.hpp"

namespace lktrack::video {
namespace {

class CameraPackets : public PacketSource {
 public:
  CameraPackets(const std::filesystem::path& path, std::function<bool()> interrupted)
      : interrupted_(std::move(interrupted)), capture_(path.string(), cv::CAP_V4L2) {
    if (!capture_.isOpened())
      throw InputError(fmt::format("cannot capture from {}: it is in use, or is not a camera's video device",
                                   path.string()));
    info_.name = path.string();
    info_.codec = own(avcodec_parameters_alloc());
    info_.codec->codec_type = AVMEDIA_TYPE_VIDEO;
    info_.codec->codec_id = AV_CODEC_ID_RAWVIDEO;
    info_.codec->format = AV_PIX_FMT_GRAY8;
    info_.codec->color_range = AVCOL_RANGE_JPEG;
    info_.codec->width = static_cast<int>(capture_.get(cv::CAP_PROP_FRAME_WIDTH));
    info_.codec->height = static_cast<int>(capture_.get(cv::CAP_PROP_FRAME_HEIGHT));
    info_.fps = std::max(capture_.get(cv::CAP_PROP_FPS), 0.0);
    info_.has_timestamps = info_.is_pipe = true;
  }

  const StreamInfo& info() const override { return info_; }
  std::string shortfall() const override { return has_failed_ ? "the camera stopped sending frames" : ""; }
  void cancel() override { is_cancelled_ = true; }

  std::optional<Packet> next() override {
    if (has_failed_ || is_cancelled_ || (interrupted_ && interrupted_())) return {};
    const cv::Size size(info_.codec->width, info_.codec->height);
    has_failed_ = !capture_.read(picture_) || picture_.size() != size || picture_.type() != CV_8UC3;
    if (has_failed_) return {};
    Packet packet{own(av_packet_alloc()), {}, true};
    if (av_new_packet(packet.data.get(), size.area()) < 0) throw std::bad_alloc();
    packet.data->flags |= AV_PKT_FLAG_KEY;
    cv::cvtColor(picture_, cv::Mat(size, CV_8U, packet.data->data), cv::COLOR_BGR2GRAY);
    packet.stamp.time = capture_.get(cv::CAP_PROP_POS_MSEC) / 1000;
    return packet;
  }

 private:
  std::function<bool()> interrupted_;
  cv::VideoCapture capture_;
  StreamInfo info_;
  cv::Mat picture_;
  std::atomic<bool> is_cancelled_ = false;
  bool has_failed_ = false;
};

}  // namespace

bool is_camera(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::is_character_file(path, ignored)) return false;
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  if (descriptor < 0) return false;
  v4l2_capability capability{};
  const bool answers = ioctl(descriptor, VIDIOC_QUERYCAP, &capability) == 0;
  close(descriptor);
  return answers;
}

std::unique_ptr<PacketSource> open_camera(const std::filesystem::path& path,
                                          std::function<bool()> interrupted) {
  return std::make_unique<CameraPackets>(path, std::move(interrupted));
}

}  // namespace lktrack::video
