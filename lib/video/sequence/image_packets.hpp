#pragma once

#include "video/packet.hpp"
#include "video/sequence/image_list.hpp"

namespace lktrack::video {

/// Each image file as one packet; an empty one if it cannot be read. Throws InputError if the first cannot.
std::unique_ptr<PacketSource> open_images(const std::filesystem::path& input, ImageList list);

/// The codec of an image file's contents, or AV_CODEC_ID_NONE.
AVCodecID image_codec(const AVPacket& file);

}  // namespace lktrack::video
