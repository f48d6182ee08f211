#pragma once

#include <filesystem>
#include <functional>

#include "video/packet.hpp"

namespace lktrack::video {

/// The packets of a video file or pipe, from its first key frame on. Throws InputError.
/// If it is `live`, a packet comes before the next has been read, and so without its duration.
std::unique_ptr<PacketSource> open_demuxer(const std::filesystem::path& path,
                                           std::function<bool()> interrupted, bool live = false);

}  // namespace lktrack::video
