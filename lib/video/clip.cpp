#include "video/clip.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/cpu_count.hpp"
#include "core/errors.hpp"
#include "video/decode/codec.hpp"
#include "video/decode/opencv_decoder.hpp"
#include "video/decode/parallel_decoder.hpp"
#include "video/demux/camera.hpp"
#include "video/demux/demuxer.hpp"
#include "video/nvdec/nvdec.hpp"
#include "video/sequence/image_packets.hpp"

namespace lktrack::video {
namespace {

/// How far to look for a first picture.
constexpr std::size_t max_sample_bytes = 256 << 20, max_sample_packets = 2000;

}  // namespace

Clip::Clip(const std::filesystem::path& input, const Options& options)
    : input_(input),
      live_(options.live),
      threads_(live_                 ? 1
               : options.threads > 0 ? options.threads
                                     : usable_cores()),
      memory_(options.memory),
      packets_(open_packets(options)),
      warnings_(stream().warnings) {
  decode_sample(options.decoder);
  check_frame_size(stream().name, sample_.width, sample_.height);
  describe(options);
}

std::unique_ptr<PacketSource> Clip::open_packets(const Options& options) {
  take_oversize_report();
  if (is_camera(input_)) return open_camera(input_, options.interrupted);
  std::optional<ImageList> list = list_images(input_);
  if (!list) return open_demuxer(input_, options.interrupted, live_);
  files_ = list->files;
  positions_ = list->positions;
  return open_images(input_, std::move(*list));
}

void Clip::decode_sample(Decoder wanted) {
  const bool by_ffmpeg = sample_with_ffmpeg();
  if (!by_ffmpeg && take_oversize_report()) {
    throw InputError(fmt::format("{} has frames over the limit of {} megapixels; scale it down",
                                 stream().name, max_frame_pixels / 1000000));
  }
  const bool opencv_as_fallback =
      !by_ffmpeg && wanted == Decoder::automatic && stream().codec->codec_id == AV_CODEC_ID_TIFF;
  info_.decoder = opencv_as_fallback             ? Decoder::opencv
                  : wanted == Decoder::automatic ? Decoder::ffmpeg
                                                 : wanted;
  if (info_.decoder == Decoder::opencv && stream().is_still) {
    if (sample_with_opencv()) return;
    if (by_ffmpeg) throw InputError(fmt::format("OpenCV cannot read {}; use --decoder auto", stream().name));
  } else if (by_ffmpeg) {
    if (info_.decoder == Decoder::opencv && (stream().is_pipe || input_ == "-")) {
      throw UsageError("--decoder opencv cannot read a pipe; use --decoder auto");
    }
    return;
  }
  const std::string cause = shortfall();
  throw InputError(fmt::format("{} has no frame that can be decoded: {}", stream().name,
                               cause.empty() ? "it is damaged or cut short" : cause));
}

bool Clip::sample_with_ffmpeg() {
  Codec codec(stream(), stream().codec->codec_id, {});
  const AvPointer<AVPacket> shown = own(av_packet_alloc());
  // A key frame alone is enough, once the decoder is told not to wait for more. Where it is not, as with a
  // picture in two fields, the second attempt just goes on until a frame comes out.
  for (const bool drain_at_once : {true, false}) {
    std::size_t bytes = 0;
    for (std::size_t i = 0; i < max_sample_packets && bytes < max_sample_bytes; ++i) {
      const Packet* packet = drain_at_once && i > 0 ? nullptr : packets_.peek(i);
      if (packet != nullptr) {
        av_packet_unref(shown.get());
        if (av_packet_ref(shown.get(), packet->data.get()) < 0) throw std::bad_alloc();
        shown->flags &= ~AV_PKT_FLAG_DISCARD;
        bytes += shown->size;
        sample_.stamp = packet->stamp;
      }
      codec.send(packet != nullptr ? shown.get() : nullptr, static_cast<std::int64_t>(i));
      // A kind of TIFF that FFmpeg does not know may come out unfinished, and is then left to OpenCV.
      if (codec.receive(sample_.frame) == 0 &&
          (stream().codec->codec_id != AV_CODEC_ID_TIFF || sample_.frame->decode_error_flags == 0)) {
        sample_.width = sample_.frame->width;
        sample_.height = sample_.frame->height;
        coded_fps_ = codec.fps();
        return true;
      }
      if (packet == nullptr) break;
    }
    codec.reset();
  }
  return false;
}

bool Clip::sample_with_opencv() {
  std::size_t bytes = 0;
  for (std::size_t i = 0; i < max_sample_packets && bytes < max_sample_bytes; ++i) {
    const Packet* packet = packets_.peek(i);
    if (packet == nullptr) break;
    sample_ = decode_image_with_opencv(*packet);
    if (sample_.frame) return true;
    bytes += packet->data->size;
  }
  return false;
}

void Clip::describe(const Options& options) {
  const AVFrame& frame = *sample_.frame;
  const Orientation orientation = stream().orientation != Orientation{}
                                      ? stream().orientation
                                      : own_orientation(sample_).value_or(Orientation{});
  const bool swap = orientation.swaps_axes();
  layout_ = {swap ? frame.height : frame.width, swap ? frame.width : frame.height, orientation,
             stream().is_still};
  info_.width = layout_.width;
  info_.height = layout_.height;
  info_.rotation = orientation.rotation;
  info_.mirrored = orientation.mirrored;

  double aspect = stream().pixel_aspect > 0 ? stream().pixel_aspect : av_q2d(frame.sample_aspect_ratio);
  if (!(aspect >= 0.1 && aspect <= 10)) aspect = 1;
  info_.pixel_aspect = swap ? 1 / aspect : aspect;

  const auto plausible = [](double fps) { return fps >= 1e-4 && fps <= 1e6; };
  const bool has_rate = plausible(stream().fps) || (!stream().is_still && plausible(coded_fps_));
  info_.fps = !has_rate ? 30 : plausible(stream().fps) ? stream().fps : coded_fps_;
  if (!has_rate && !stream().has_timestamps && !stream().is_still && !options.fps &&
      options.timestamps.empty()) {
    warnings_.push_back(fmt::format(
        "{} has neither times nor a rate; assuming 30 frames a second (see --fps)", stream().name));
  }
  info_.declared_frames = stream().frames;
  info_.codec = avcodec_get_name(stream().codec->codec_id);
  if (stream().is_spherical)
    info_.sphere = stream().is_one_whole_sphere ? SphereTag::equirectangular : SphereTag::other;
  info_.hdr = is_hdr(frame);
  info_.is_pipe = stream().is_pipe || input_ == "-";
  if (uses_only_low_bits(frame)) {
    warnings_.push_back(fmt::format(
        "{} is 16-bit but starts with values of 12 bits or fewer, so overlays and exported images "
        "will be almost black; tracking is not affected",
        stream().name));
  }
  if (is_interlaced(frame)) {
    warnings_.push_back(
        fmt::format("{} is interlaced; the earlier field of each frame is tracked", stream().name));
  }
}

std::int64_t Clip::least_memory(std::optional<std::int64_t> frames) const {
  // Frames before a late start are decoded too, so only a short clip saves reference frames.
  const std::int64_t count =
      stream().is_still ? frames.value_or(INT64_MAX) : stream().frames.value_or(INT64_MAX);
  return static_cast<std::int64_t>(least_decoder_bytes(stream(), *sample_.frame, count));
}

void Clip::skip_before(const Position& start) {
  if (stream().is_still) return packets_.source().skip_before(start.frame);
  // An interlaced stream may have a packet for each field, and VP8 has packets that show nothing.
  const AVCodecID codec = stream().codec->codec_id;
  const bool frame_a_packet = codec != AV_CODEC_ID_VP8 && !is_interlaced(*sample_.frame);
  if (frame_a_packet && info_.decoder != Decoder::opencv) packets_.skip_runs_before(start);
}

void Clip::limit_threads_to(std::int64_t frames) {
  constexpr int frames_a_thread = 3;
  if (!stream().is_still)
    threads_ = static_cast<int>(std::min<std::int64_t>(threads_, frames / frames_a_thread + 1));
}

void Clip::choose_hardware(const Options& options, std::optional<std::int64_t> wanted_frames) {
  const AVFrame& frame = *sample_.frame;
  const auto open = [this, gpu = options.gpu.value_or(GpuChoice()), most = options.video_engines] {
    Hardware hardware = open_nvdec(gpu, stream(), *sample_.frame);
    if (most > 0) hardware.engines = std::min(hardware.engines, most);
    return hardware;
  };
  if (options.decoder == Decoder::nvdec) hardware_ = {[hardware = open()] { return hardware; }};
  const std::int64_t lead = std::max<std::int64_t>(options.pixels_before_gpu / frame.width / frame.height, 1);
  const bool is_short = wanted_frames && *wanted_frames < 4 * lead;
  if (options.decoder != Decoder::automatic || !options.gpu || is_short || !nvdec_may_decode(stream(), frame))
    return;
  hardware_.after_packets = lead;
  hardware_.open = [open]() -> Hardware {
    try {
      Hardware hardware = open();
      hardware.software_share = software_share(usable_cores(), hardware.engines);
      return hardware;
    } catch (const DeviceError&) {
      return {};
    }
  };
}

std::unique_ptr<PictureStream> Clip::decode(bool colour) {
  const DecodeBudget budget{threads_, memory_};
  if (info_.decoder == Decoder::opencv && stream().is_still) return decode_images_with_opencv(packets_);
  if (info_.decoder == Decoder::opencv) {
    return decode_video_with_opencv(input_, layout_, decode_in_order(packets_, *sample_.frame, budget),
                                    warnings_);
  }
  if (colour || live_) return decode_in_order(packets_, *sample_.frame, budget);
  return decode_for_gray(packets_, layout_, *sample_.frame, budget, hardware_);
}

}  // namespace lktrack::video
