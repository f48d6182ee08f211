// NVDEC through NVIDIA's own interface. libavcodec's way to it does not ask whether a picture was damaged,
// and makes a new decoder, in 40 ms, for each run of H.264.

#include "video/nvdec/nvdec.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <map>
#include <span>
#include <utility>

#include "core/errors.hpp"
#include "video/convert/convert.hpp"
#include "video/nvdec/nvdec_engine.hpp"

namespace lktrack::video {
namespace {

cudaVideoCodec nvdec_codec(const StreamInfo& stream) {
  return stream.codec->codec_id == AV_CODEC_ID_H264 ? cudaVideoCodec_H264 : cudaVideoCodec_HEVC;
}

/// What cameras and phones record. The standards fix every bit of the decoded pictures.
bool suits_nvdec(const StreamInfo& stream, const AVFrame& sample) {
  const AVCodecID codec = stream.codec->codec_id;
  return (codec == AV_CODEC_ID_H264 || codec == AV_CODEC_ID_HEVC) && !is_interlaced(sample) &&
         (sample.format == AV_PIX_FMT_YUV420P || sample.format == AV_PIX_FMT_YUVJ420P ||
          sample.format == AV_PIX_FMT_YUV420P10);
}

/// 0 if the current context's GPU cannot decode the stream.
int count_engines(const StreamInfo& stream, const AVFrame& sample) {
  CUVIDDECODECAPS can{};
  can.eCodecType = nvdec_codec(stream);
  can.eChromaFormat = cudaVideoChromaFormat_420;
  can.nBitDepthMinus8 = luma_bits(sample) - 8;
  if (nvidia_driver()->video->cuvidGetDecoderCaps(&can) != CUDA_SUCCESS || can.bIsSupported == 0) return 0;
  const unsigned width = sample.width, height = sample.height;
  const bool fits = width >= can.nMinWidth && width <= can.nMaxWidth && height >= can.nMinHeight &&
                    height <= can.nMaxHeight && width * height / 256 <= can.nMaxMBCount;
  return fits ? std::max<int>(can.nNumNVDECs, 1) : 0;
}

/// A start code has at most three zero bytes, and no NAL unit has more than two. NVDEC takes a wiped end of a
/// slice for data.
bool has_wiped_bytes(std::span<const std::uint8_t> bytes) {
  constexpr std::uint32_t zeros = 0;
  return memmem(bytes.data(), bytes.size(), &zeros, sizeof zeros) != nullptr;
}

/// Pictures are fetched in decoding order, and wait on the host for their turn. So all that a picture refers
/// to is known to be whole by the time it is shown. The newest are left to the GPU while the caller works.
class NvdecDecoder : public HardwareDecoder {
 public:
  NvdecDecoder(CUcontext context, const StreamInfo& stream, const AVFrame& sample)
      : context_(context), stream_(stream), sample_(sample) {}
  NvdecDecoder(const NvdecDecoder&) = delete;
  NvdecDecoder& operator=(const NvdecDecoder&) = delete;

  ~NvdecDecoder() override {
    const CurrentContext current(context_);
    end_run();
    engine_.reset();
  }

  Result decode(const AVPacket* packet, std::int64_t number) override {
    const CurrentContext current(context_);
    call_ = {packet, number, 0, false, {}};
    Result result;
    result.decoded =
        (parser_ != nullptr || begin_run()) && (packet != nullptr ? parse_picture(*packet) : drain());
    if (!result.decoded && !call_.damaged) settle(under_way_.size());  // An earlier picture may be the cause.
    result.damaged = call_.damaged;
    // What a packet made due waits for the verdict on it, as it does in software.
    const std::int64_t unsettled = under_way_.empty() ? INT64_MAX : under_way_.front().picture->pts;
    for (; result.decoded && !due_.empty() && due_.front().since < unsettled; due_.pop_front()) {
      AvPointer<AVFrame>& picture = due_.front().picture;
      if ((picture->flags & AV_FRAME_FLAG_DISCARD) == 0) result.shown.push_back(std::move(picture));
    }
    if (!result.decoded || packet == nullptr) end_run();
    return result;
  }

 private:
  /// What the parser's callbacks need to know of the current decode(), and tell it.
  struct Call {
    const AVPacket* packet = nullptr;
    std::int64_t number = 0;
    int pictures = 0;
    bool failed = false;
    std::optional<std::int64_t> damaged;
  };

  struct UnderWay {
    int surface = 0;
    const AVFrame* picture = nullptr;
  };

  struct Due {
    AvPointer<AVFrame> picture;
    std::int64_t since = 0;  ///< The packet that made it due.
  };

  /// A method as one of the parser's callbacks, through which no exception may pass. 0 is failure.
  template <auto method, class Argument>
  static int callback(void* decoder, Argument* argument) noexcept {
    auto& self = *static_cast<NvdecDecoder*>(decoder);
    int result = 0;
    try {
      if (!self.call_.failed) result = (self.*method)(*argument);
    } catch (const std::bad_alloc&) {
      result = 0;
    }
    self.call_.failed = result == 0;
    return result;
  }

  bool begin_run() {
    AVBSFContext* filter = nullptr;
    const char* name = stream_.codec->codec_id == AV_CODEC_ID_H264 ? "h264_mp4toannexb" : "hevc_mp4toannexb";
    if (av_bsf_alloc(av_bsf_get_by_name(name), &filter) < 0) return false;
    to_start_codes_.reset(filter);
    CUVIDPARSERPARAMS parser{};
    parser.CodecType = nvdec_codec(stream_);
    parser.ulMaxNumDecodeSurfaces = 1;  // Until on_sequence says more.
    parser.pUserData = this;
    parser.pfnSequenceCallback = callback<&NvdecDecoder::on_sequence>;
    parser.pfnDecodePicture = callback<&NvdecDecoder::on_picture>;
    parser.pfnDisplayPicture = callback<&NvdecDecoder::on_display>;
    if (avcodec_parameters_copy(filter->par_in, stream_.codec.get()) < 0 || av_bsf_init(filter) < 0 ||
        video_.cuvidCreateVideoParser(&parser_, &parser) != CUDA_SUCCESS) {
      return false;
    }
    const std::span header(filter->par_out->extradata, filter->par_out->extradata_size);
    return header.empty() || parse(header, 0);
  }

  void end_run() {
    call_.failed = true;
    if (parser_ != nullptr) video_.cuvidDestroyVideoParser(parser_);
    parser_ = nullptr;
    while (engine_ && engine_->fetches() > 0) engine_->finish_fetch();
    under_way_.clear();
    waiting_.clear();
    due_.clear();
  }

  bool drain() { return parse({}, CUVID_PKT_ENDOFSTREAM) && settle(under_way_.size()) && waiting_.empty(); }

  bool parse_picture(const AVPacket& packet) {
    if (packet.size == 0 || av_packet_get_side_data(&packet, AV_PKT_DATA_NEW_EXTRADATA, nullptr) != nullptr)
      return false;
    const AvPointer<AVPacket> coded = own(av_packet_clone(&packet));
    if (av_bsf_send_packet(to_start_codes_.get(), coded.get()) < 0 ||
        av_bsf_receive_packet(to_start_codes_.get(), coded.get()) < 0) {
      return false;
    }
    const std::span bytes(coded->data, coded->size);
    return !has_wiped_bytes(bytes) && parse(bytes, CUVID_PKT_ENDOFPICTURE) && call_.pictures == 1;
  }

  bool parse(std::span<const std::uint8_t> bytes, unsigned flags) {
    CUVIDSOURCEDATAPACKET packet{};
    packet.flags = flags;
    packet.payload = bytes.data();
    packet.payload_size = bytes.size();
    return video_.cuvidParseVideoData(parser_, &packet) == CUDA_SUCCESS && !call_.failed;
  }

  bool is_like_sample(const CUVIDEOFORMAT& format) const {
    const auto& area = format.display_area;
    return area.left == 0 && area.top == 0 && area.right == sample_.width && area.bottom == sample_.height &&
           format.progressive_sequence != 0 && format.chroma_format == cudaVideoChromaFormat_420 &&
           format.bit_depth_luma_minus8 + 8 == luma_bits(sample_) &&
           (format.video_signal_description.video_full_range_flag != 0) == is_full_range(sample_);
  }

  /// Returns the number of surfaces that the parser may use.
  int on_sequence(const CUVIDEOFORMAT& format) {
    if (!is_like_sample(format) || !settle(under_way_.size())) return 0;
    if (!engine_ || !engine_->suits(format)) {
      engine_.reset();
      engine_ = NvdecEngine::open(context_, format, sample_);
    }
    return engine_ ? engine_->surfaces() : 0;
  }

  int on_picture(CUVIDPICPARAMS& coded) {
    const int surface = coded.CurrPicIdx;
    const auto user = std::ranges::find(under_way_, surface, &UnderWay::surface);
    if (!engine_ || call_.packet == nullptr || ++call_.pictures > 1 || waiting_.contains(surface) ||
        !settle(user == under_way_.end() ? 0 : user - under_way_.begin() + 1) ||
        !engine_->start_decoding(coded)) {
      return 0;
    }
    AVFrame& picture = *(waiting_[surface] = engine_->blank_picture());
    picture.pts = call_.number;
    if ((call_.packet->flags & AV_PKT_FLAG_DISCARD) != 0) picture.flags = AV_FRAME_FLAG_DISCARD;
    under_way_.push_back({surface, &picture});
    return under_way_.size() - engine_->fetches() < NvdecEngine::most_decoding || start_fetch() ? 1 : 0;
  }

  int on_display(const CUVIDPARSERDISPINFO& display) {
    auto entry = waiting_.extract(display.picture_index);
    if (entry.empty()) return 0;
    due_.push_back({std::move(entry.mapped()), call_.number});
    return 1;
  }

  /// Of the oldest picture that is still left to the engine.
  bool start_fetch() {
    if (engine_->fetches() == NvdecEngine::most_fetches && !settle(1)) return false;
    const auto [surface, picture] = under_way_[engine_->fetches()];
    return engine_->start_fetch(surface, *picture);
  }

  /// Waits for so many of the oldest pictures. False unless they are whole.
  bool settle(std::size_t count) {
    for (; count > 0; --count) {
      while (engine_->fetches() < std::min(count, NvdecEngine::most_fetches)) {
        const auto [surface, picture] = under_way_[engine_->fetches()];
        if (!engine_->start_fetch(surface, *picture)) return false;
      }
      const NvdecEngine::Fetched fetched = engine_->finish_fetch();
      if (fetched == NvdecEngine::Fetched::damaged) call_.damaged = under_way_.front().picture->pts;
      under_way_.pop_front();
      if (fetched != NvdecEngine::Fetched::whole) return false;
    }
    return true;
  }

  const CuvidFunctions& video_ = *nvidia_driver()->video;
  CUcontext context_;
  const StreamInfo& stream_;
  const AVFrame& sample_;
  std::unique_ptr<NvdecEngine> engine_;
  AvPointer<AVBSFContext> to_start_codes_;
  CUvideoparser parser_ = nullptr;             ///< One for each run.
  std::map<int, AvPointer<AVFrame>> waiting_;  ///< For their turn, by surface.
  std::deque<Due> due_;
  std::deque<UnderWay> under_way_;  ///< In decoding order. The first are being fetched.
  Call call_;
};

}  // namespace

bool nvdec_may_decode(const StreamInfo& stream, const AVFrame& sample) {
  return suits_nvdec(stream, sample) && nvidia_driver() != nullptr;
}

Hardware open_nvdec(const GpuChoice& gpu, const StreamInfo& stream, const AVFrame& sample) {
  CUcontext context = primary_context(gpu);
  const CurrentContext current(context);
  const int engines = suits_nvdec(stream, sample) ? count_engines(stream, sample) : 0;
  if (engines == 0) {
    throw DeviceError(
        fmt::format("NVDEC cannot decode {} ({}, {}x{}, {}{}): it takes progressive 4:2:0 H.264 and HEVC, in "
                    "the sizes and depths that the GPU supports; use --decoder auto",
                    stream.name, avcodec_get_name(stream.codec->codec_id), sample.width, sample.height,
                    describe_pixels(sample).name, is_interlaced(sample) ? ", interlaced" : ""));
  }
  return {engines,
          [context, &stream, &sample] { return std::make_unique<NvdecDecoder>(context, stream, sample); }};
}

}  // namespace lktrack::video
