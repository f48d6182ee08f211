#include "video/sequence/image_packets.hpp"

#include <fmt/format.h>

#include <fstream>

#include "core/errors.hpp"
#include "core/file_names.hpp"
#include "core/text.hpp"
#include "video/demux/container.hpp"

namespace lktrack::video {
namespace {

AvPointer<AVPacket> read_image_file(const std::filesystem::path& path) {
  constexpr std::uintmax_t max_bytes = 1U << 30;
  AvPointer<AVPacket> data = own(av_packet_alloc());
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (!error && size <= max_bytes) {
    if (av_new_packet(data.get(), static_cast<int>(size)) < 0) throw std::bad_alloc();
    if (!std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(data->data), data->size)) {
      av_packet_unref(data.get());
    }
  }
  data->flags |= AV_PKT_FLAG_KEY;
  return data;
}

class ImagePackets : public PacketSource {
 public:
  ImagePackets(const std::filesystem::path& input, ImageList list) : list_(std::move(list)) {
    const std::filesystem::path& first = list_.files.front();
    info_.name = input.string();
    info_.codec = own(avcodec_parameters_alloc());
    info_.codec->codec_type = AVMEDIA_TYPE_VIDEO;
    // The first images may be unreadable, and Targa has no signature.
    for (const std::filesystem::path& file : list_.files) {
      AVCodecID& codec = info_.codec->codec_id;
      codec = image_codec(*read_image_file(file));
      if (codec == AV_CODEC_ID_NONE && extension_of(file) == ".tga") codec = AV_CODEC_ID_TARGA;
      if (codec != AV_CODEC_ID_NONE) break;
    }
    // Opening the file as a video says what is wrong with it.
    if (info_.codec->codec_id == AV_CODEC_ID_NONE && list_.files.size() == 1)
      const Container probed(first, {});
    if (info_.codec->codec_id == AV_CODEC_ID_NONE) {
      throw InputError(fmt::format("{} is not an image in a known format", first.string()));
    }
    info_.frames = list_.positions.back() + 1;
    info_.frames_exact = info_.declares_length = info_.is_still = true;
    info_.warnings = list_.warnings;
  }

  const StreamInfo& info() const override { return info_; }

  void skip_before(std::int64_t position) override {
    while (next_ + 1 < list_.files.size() && list_.positions[next_] < position) ++next_;
  }

  std::optional<Packet> next() override {
    if (next_ == list_.files.size()) return {};
    Packet packet{read_image_file(list_.files[next_]), {}, true};
    packet.stamp.skipped = list_.positions[next_++] - delivered_++;
    packet.stamp.orientation =
        exif_orientation({packet.data->data, static_cast<std::size_t>(packet.data->size)});
    return packet;
  }

 private:
  ImageList list_;
  StreamInfo info_;
  std::size_t next_ = 0;
  std::int64_t delivered_ = 0;
};

}  // namespace

AVCodecID image_codec(const AVPacket& file) {
  using namespace std::string_view_literals;
  // libavformat's probes turn down valid files, such as a JPEG whose metadata outgrows their buffer.
  static constexpr std::pair<std::string_view, AVCodecID> signatures[] = {
      {"\x89PNG", AV_CODEC_ID_PNG},  {"\xff\xd8\xff", AV_CODEC_ID_MJPEG},
      {"II*\0"sv, AV_CODEC_ID_TIFF}, {"MM\0*"sv, AV_CODEC_ID_TIFF},
      {"SDPX", AV_CODEC_ID_DPX},     {"XPDS", AV_CODEC_ID_DPX},
      {"v/1\x01", AV_CODEC_ID_EXR},  {"BM", AV_CODEC_ID_BMP},
      {"RIFF", AV_CODEC_ID_WEBP},    {"\0\0\0\x0cjP"sv, AV_CODEC_ID_JPEG2000},
      {"\x01\xda", AV_CODEC_ID_SGI}, {"PF", AV_CODEC_ID_PFM},
      {"Pf", AV_CODEC_ID_PFM},       {"GIF8", AV_CODEC_ID_GIF}};
  const std::string_view bytes(reinterpret_cast<const char*>(file.data), file.size);
  for (const auto& [signature, codec] : signatures) {
    if (bytes.starts_with(signature)) return codec;
  }
  // One decoder reads all of PBM, PGM, PPM and PAM.
  return bytes.size() > 2 && bytes[0] == 'P' && is_digit(bytes[1]) ? AV_CODEC_ID_PPM : AV_CODEC_ID_NONE;
}

std::unique_ptr<PacketSource> open_images(const std::filesystem::path& input, ImageList list) {
  return std::make_unique<ImagePackets>(input, std::move(list));
}

}  // namespace lktrack::video
