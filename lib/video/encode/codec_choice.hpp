#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace lktrack::video {

/// The codecs that browsers play. `automatic` takes H.264 for 8 bits where FFmpeg has x264, and otherwise
/// VP9.
enum class VideoCodec : std::uint8_t { automatic, h264, vp9 };

/// In the order of VideoCodec.
inline constexpr std::array<std::string_view, 3> video_codec_names = {"auto", "h264", "vp9"};

/// Whether this FFmpeg can write it.
bool has_encoder(VideoCodec codec);

}  // namespace lktrack::video
