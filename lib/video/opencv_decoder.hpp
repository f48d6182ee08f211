#pragma once

#include <filesystem>

#include "video/packet_queue.hpp"

namespace lktrack::video {

/// Pixels from cv::VideoCapture. It loses times and hides damage, so `reference`, a libavcodec stream of the
/// same file, runs beside it and supplies those. From a change of size or from damage on, VideoCapture
/// repeats stale frames, and the reference's pixels are used instead, with a line in `warnings`.
std::unique_ptr<PictureStream> decode_video_with_opencv(const std::filesystem::path& file,
                                                        std::unique_ptr<PictureStream> reference,
                                                        std::vector<std::string>& warnings);

/// Throws InputError unless VideoCapture gets the gray values of such frames right.
void check_opencv_accepts(const StreamInfo& stream, const AVFrame& sample);

/// Image files through cv::imdecode, which reads some kinds of TIFF that FFmpeg does not.
std::unique_ptr<PictureStream> decode_images_with_opencv(PacketQueue& packets);
Picture decode_image_with_opencv(const Packet& packet);

}  // namespace lktrack::video
