#pragma once

#include <filesystem>

#include "video/convert/convert.hpp"
#include "video/demux/packet_queue.hpp"

namespace lktrack::video {

/// Pixels from cv::VideoCapture. It loses times, hides damage, and repeats or garbles frames around a change
/// of size. So `reference`, a libavcodec stream of the same file, runs beside it: that supplies the times,
/// and takes over, with a line in `warnings`, if the two disagree.
std::unique_ptr<PictureStream> decode_video_with_opencv(const std::filesystem::path& file,
                                                        const FrameLayout& layout,
                                                        std::unique_ptr<PictureStream> reference,
                                                        std::vector<std::string>& warnings);

/// Image files through cv::imdecode, which reads some kinds of TIFF that FFmpeg does not.
std::unique_ptr<PictureStream> decode_images_with_opencv(PacketQueue& packets);
Picture decode_image_with_opencv(const Packet& packet);

}  // namespace lktrack::video
