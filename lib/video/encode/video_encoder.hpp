#pragma once

#include <filesystem>

#include "core/errors.hpp"
#include "video/convert/planes.hpp"
#include "video/encode/codec_choice.hpp"

namespace lktrack::video {

struct Encoding {
  VideoCodec codec = VideoCodec::automatic;
  int crf = 21;                ///< On x264's scale, where less is better.
  int most_bits_a_second = 0;  ///< Over any two seconds. With 0 the quality alone decides.
};

/// Throws an OutputError that names the file, if `code` is one of FFmpeg's errors.
inline void check_written(int code, const std::filesystem::path& path) {
  if (code < 0) throw OutputError("cannot write " + path.string() + ": " + av_error_text(code));
}

/// An FFmpeg with neither x264 nor libvpx gets MPEG-4 part 2, which has only 8 bits. `path` is for messages.
AvPointer<AVCodecContext> open_video_encoder(const PlanarFormat& format, const Encoding& encoding,
                                             const std::filesystem::path& path);

}  // namespace lktrack::video
