#pragma once

// What passes between the stages: a PacketSource reads compressed packets, a PictureStream decodes them.

#include <optional>
#include <string>
#include <vector>

#include "core/frame.hpp"
#include "video/av.hpp"
#include "video/convert/orientation.hpp"

namespace lktrack::video {

struct Luma;

struct StreamInfo {
  std::string name;  ///< The input, for messages.
  AvPointer<AVCodecParameters> codec;
  Orientation orientation;
  double pixel_aspect = 0;  ///< The container's, which overrides the codec's; or 0.
  double fps = 0;           ///< 0 if unknown.
  std::optional<std::int64_t> frames;
  bool frames_exact = false;  ///< `frames` is a count, not duration times rate.
  bool has_timestamps = false;
  bool declares_length = false;  ///< If not, the recording may just stop in the middle of a frame.
  bool is_pipe = false;
  bool is_still = false;             ///< One image, or a sequence of image files.
  bool is_spherical = false;         ///< By its tag.
  bool is_one_whole_sphere = false;  ///< And equirectangular.
  std::vector<std::string> warnings;
};

/// What a packet hands on to its picture.
struct Stamp {
  std::optional<double> time;      ///< Seconds on the container's clock.
  std::optional<double> duration;  ///< For a stream that has only decoding times.
  std::int64_t skipped = 0;        ///< Frames so far that were left out before decoding.
  std::int64_t hidden = 0;         ///< Frames so far that damage hid from the demuxer, where an index tells.
  bool last = false;
  bool doubtful = false;                   ///< The hardware decoder found damage in it.
  std::optional<Orientation> orientation;  ///< An image file's own.
};

struct Packet {
  AvPointer<AVPacket> data;
  Stamp stamp;
  bool clean_start = false;  ///< A new decoder can start here, and nothing later refers to anything earlier.
  bool after_loss = false;   ///< The container is damaged here, and may have lost packets.
};

class PacketSource {
 public:
  virtual ~PacketSource() = default;
  virtual const StreamInfo& info() const = 0;
  virtual std::optional<Packet> next() = 0;
  /// Allows next() to leave out frames before this one, if it knows their places without reading them.
  virtual void skip_before(std::int64_t /*position*/) {}
  /// After the end: how the input falls short of its declared length, or nothing.
  virtual std::string shortfall() const { return {}; }
  /// Ends a wait in next(), from any thread.
  virtual void cancel() {}
};

struct Picture {
  enum class Kind : std::uint8_t {
    good,
    spoiled,      ///< In its right place, but with wrong pixels.
    undecodable,  ///< A packet that gave an error. It comes in decoding order, so a few places early.
    warning,      ///< Not a picture: frames near this place may be missing.
  };
  Kind kind = Kind::good;
  Stamp stamp{};
  AvPointer<AVFrame> frame{};  ///< A good picture as decoded; it may be dropped once there is `gray`.
  GrayImage gray{};
  int width = 0;  ///< As stored.
  int height = 0;
  bool is_placed = false;  ///< `gray` is in the memory that the reader offered.
  bool by_hardware = false;
  std::shared_ptr<const Luma> deep{};  ///< Beside a dim `gray`, if the picture has more than 8 bits.
};

/// Pictures in display order.
class PictureStream {
 public:
  virtual ~PictureStream() = default;
  virtual std::optional<Picture> next() = 0;
  /// Where the reader wants gray pictures. A stream may take that up for some of them.
  virtual void offer_memory(const ImageAllocator& /*allocator*/) {}
};

inline bool is_h264_444(const AVCodecParameters& codec) {
  constexpr int high_444 = 244, cavlc_444 = 44;
  const bool has_record = codec.extradata_size > 1 && codec.extradata[0] == 1;
  const int profile = has_record ? codec.extradata[1] : codec.profile & 0xff;
  return codec.codec_id == AV_CODEC_ID_H264 && (profile == high_444 || profile == cavlc_444);
}

inline bool is_intra_only(AVCodecID codec) {
  const AVCodecDescriptor* descriptor = avcodec_descriptor_get(codec);
  return codec == AV_CODEC_ID_PNG ||
         (descriptor != nullptr && (descriptor->props & AV_CODEC_PROP_INTRA_ONLY) != 0);
}

}  // namespace lktrack::video
