#include "video/demux/clean_starts.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include "video/packet.hpp"

namespace lktrack::video {
namespace {

/// Takes the first byte of the next NAL unit off the front of `rest`. Negative at the end.
int next_nal_header(std::string_view& rest, int length_bytes) {
  std::size_t start = length_bytes, length = 0;
  if (length_bytes == 0) {
    start = rest.find(std::string_view("\0\0\1", 3));
    if (start == std::string_view::npos) return -1;
    start += 3;
  }
  if (start >= rest.size()) return -1;
  for (int i = 0; i < length_bytes; ++i) length = length << 8 | static_cast<std::uint8_t>(rest[i]);
  const int header = static_cast<std::uint8_t>(rest[start]);
  rest.remove_prefix(std::min(rest.size(), start + length));
  return header;
}

}  // namespace

CleanStartFinder::CleanStartFinder(const AVCodecParameters& codec) : codec_(codec.codec_id) {
  const int length_field = codec_ == AV_CODEC_ID_H264 ? 4 : 21;  // In the avcC and hvcC records.
  if (codec.extradata_size > length_field && codec.extradata[0] == 1) {
    length_bytes_ = (codec.extradata[length_field] & 3) + 1;
  }
  // libavformat takes the header of a start-code stream from its first packet.
  first_packet_is_header_ = length_bytes_ == 0 && codec.extradata_size > 0;
  // Decoding 4:4:4 H.264 depends on the encoder's version, which only the first packet gives.
  possible_ = !is_h264_444(codec);
}

bool CleanStartFinder::is_clean_start(const AVPacket& packet) {
  if (av_packet_get_side_data(&packet, AV_PKT_DATA_NEW_EXTRADATA, nullptr) != nullptr ||
      av_packet_get_side_data(&packet, AV_PKT_DATA_PALETTE, nullptr) != nullptr) {
    possible_ = false;
  }
  if (!possible_) return false;
  if (codec_ == AV_CODEC_ID_H264 || codec_ == AV_CODEC_ID_HEVC) return is_clean_idr(packet);
  return (packet.flags & AV_PKT_FLAG_KEY) != 0 &&
         (codec_ == AV_CODEC_ID_VP8 || codec_ == AV_CODEC_ID_VP9 || is_intra_only(codec_));
}

bool CleanStartFinder::is_clean_idr(const AVPacket& packet) {
  const bool h264 = codec_ == AV_CODEC_ID_H264;
  std::string_view rest(reinterpret_cast<const char*>(packet.data), packet.size);
  bool sequence_set = false, picture_set = false, idr = false;
  for (int header = 0; (header = next_nal_header(rest, length_bytes_)) >= 0;) {
    const int type = h264 ? header & 0x1f : header >> 1 & 0x3f;
    sequence_set |= type == (h264 ? 7 : 33);
    picture_set |= type == (h264 ? 8 : 34);
    if (h264 ? type >= 1 && type <= 5 : type < 32) {  // The first slice.
      idr = h264 ? type == 5 : type == 19 || type == 20;
      break;
    }
  }
  if (!std::exchange(first_packet_is_header_, false)) header_outdated_ |= sequence_set || picture_set;
  return idr && (!header_outdated_ || (sequence_set && picture_set));
}

}  // namespace lktrack::video
