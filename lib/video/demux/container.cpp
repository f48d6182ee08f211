#include "video/demux/container.hpp"

extern "C" {
#include <libavutil/spherical.h>
#include <libavutil/stereo3d.h>
}

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "core/errors.hpp"
#include "core/file_names.hpp"
#include "video/decode/codec.hpp"
#include "video/demux/stream_index.hpp"
#include "video/source.hpp"

namespace lktrack::video {
namespace {

using namespace std::string_view_literals;

/// Formats that only point at other files or at the network.
constexpr std::array playlist_formats = {"concat"sv, "hls"sv,      "dash"sv,        "imf"sv,  "sdp"sv,
                                         "vobsub"sv, "avisynth"sv, "vapoursynth"sv, "lavfi"sv};
/// Formats that draw any text file as a picture, or that go by the name alone.
constexpr std::array text_formats = {"tty"sv, "bin"sv, "xbin"sv, "adf"sv, "idf"sv, "svg_pipe"sv};

bool among(const auto& names, std::string_view name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

double positive_or_zero(AVRational ratio) {
  return ratio.num > 0 && ratio.den > 0 ? av_q2d(ratio) : 0;
}

const std::uint8_t* stream_side_data(const AVStream& stream, AVPacketSideDataType type) {
#if LIBAVCODEC_VERSION_MAJOR >= 61
  const AVPacketSideData* entry =
      av_packet_side_data_get(stream.codecpar->coded_side_data, stream.codecpar->nb_coded_side_data, type);
  return entry != nullptr ? entry->data : nullptr;
#else
  return av_stream_get_side_data(&stream, type, nullptr);
#endif
}

/// The samples of an MP4 track that its edit list shows.
std::int64_t shown_samples(AVStream& stream) {
  std::int64_t count = 0;
  for (int i = 0; i < index_size(stream); ++i) {
    count += (index_entry(stream, i)->flags & AVINDEX_DISCARD_FRAME) == 0 ? 1 : 0;
  }
  return count;
}

}  // namespace

Container::Container(const std::filesystem::path& path, std::function<bool()> interrupted)
    : name_(display_name(path)), file_(path, std::move(interrupted)) {
  open(probe(path));
  opened_badly_ = listener_.take();
  choose_video();
  // Looking into the streams decodes several frames, and these two headers leave no need for it.
  const bool described = video_ != nullptr && positive_or_zero(video_->avg_frame_rate) > 0 &&
                         (is("mov") || (is("matroska") && video_->codecpar->codec_tag ==
                                                              0));  // A tag marks a stream copied from AVI.
  if (video_ != nullptr) check_frame_size(name_, video_->codecpar->width, video_->codecpar->height);
  if (!described) {
    std::vector<AVDictionary*> options(format_->nb_streams);
    for (AVDictionary*& one : options) av_dict_set_int(&one, "max_pixels", max_coded_pixels, 0);
    // A failure shows below, or when the first frame is decoded.
    avformat_find_stream_info(format_.get(), options.empty() ? nullptr : options.data());
    for (AVDictionary*& one : options) av_dict_free(&one);
    choose_video();
  }
  if (video_ == nullptr) {
    throw InputError(
        fmt::format("{} has no video{}", name_,
                    format_->nb_streams > 0 ? ", only sound or data; give a video or images" : ""));
  }
  listener_.take();
}

Container::Kind* Container::probe(const std::filesystem::path& path) {
  // Only the extension is a hint. An image's would select the demuxer that reads patterns of names.
  const std::string hint = has_image_extension(path) ? "" : "input" + path.extension().string();
  Kind* kind = nullptr;
  const int status = av_probe_input_buffer2(file_.io(), &kind, hint.c_str(), nullptr, 0, 0);
  if (status < 0 && status != AVERROR_INVALIDDATA && status != AVERROR_EOF) {
    throw InputError(fmt::format("cannot read {}: {}", name_, av_error_text(status)));
  }
  if (file_.io()->bytes_read == 0) throw InputError(fmt::format("{} is empty", name_));
  if (status >= 0 && among(playlist_formats, kind->name)) {
    throw InputError(
        fmt::format("{} is a playlist, and lktrack opens only the file that it is given; join the parts into "
                    "one video first",
                    name_));
  }
  if (status < 0 || among(text_formats, kind->name) || (kind->flags & AVFMT_NOFILE) != 0) {
    throw InputError(fmt::format("{} is not a video or an image in a known format", name_));
  }
  return kind;
}

void Container::open(Kind* kind) {
  AVFormatContext* format = avformat_alloc_context();
  if (format == nullptr) throw std::bad_alloc();
  format->pb = file_.io();
  format->opaque = &listener_;
  format->io_open = [](AVFormatContext*, AVIOContext**, const char*, int, AVDictionary**) {
    return AVERROR(EPERM);
  };
  format->protocol_whitelist = av_strdup("none");  // For demuxers that open files without io_open.
  const int status = avformat_open_input(&format, "", kind, nullptr);
  if (status < 0) {
    const bool mp4 = std::string_view(kind->name).starts_with("mov,");
    throw InputError(
        fmt::format("{} is damaged or not a video: {}", name_,
                    mp4 ? "its MP4 index is missing or broken, as when a recording or copy stops early"
                        : av_error_text(status)));
  }
  format_.reset(format);
}

void Container::choose_video() {
  const auto rank = [](const AVStream& stream) {
    return std::pair(std::int64_t{stream.codecpar->width} * stream.codecpar->height,
                     (stream.disposition & AV_DISPOSITION_DEFAULT) != 0);
  };
  const auto moves = [](const AVStream& stream) { return stream.nb_frames != 1; };
  video_ = nullptr;
  for (AVStream* stream : std::span(format_->streams, format_->nb_streams)) {
    if (stream->codecpar->codec_type != AVMEDIA_TYPE_VIDEO ||
        (stream->disposition & (AV_DISPOSITION_ATTACHED_PIC | AV_DISPOSITION_TIMED_THUMBNAILS)) != 0) {
      continue;
    }
    // A cover that is stored as an ordinary track is an image codec beside a video codec, or one frame.
    const auto preference = [&](const AVStream& one) {
      const AVCodecID codec = one.codecpar->codec_id;
      return std::tuple(moves(one), codec != AV_CODEC_ID_MJPEG && codec != AV_CODEC_ID_PNG, rank(one));
    };
    if (video_ == nullptr || preference(*stream) > preference(*video_)) video_ = stream;
  }
}

bool Container::is(std::string_view format_name) const {
  const std::string_view names = format_->iformat->name;
  return names.substr(0, names.find(',')) == format_name;
}

std::optional<double> Container::declared_end() const {
  constexpr std::int64_t avi_placeholder = 1 << 30;  // Written to pipes, where the length is not yet known.
  if (is("avi") && video_->nb_frames > 0 && video_->nb_frames < avi_placeholder) {
    return static_cast<double>(video_->nb_frames) * av_q2d(video_->time_base);
  }
  if ((is("matroska") || is("flv") || is("mxf")) && format_->duration > 0 &&
      format_->duration_estimation_method != AVFMT_DURATION_FROM_BITRATE) {
    return static_cast<double>(format_->duration) / AV_TIME_BASE;
  }
  return {};
}

std::optional<std::pair<AVIndexEntry, AVIndexEntry>> Container::index_ends() {
  if (is("matroska")) av_seek_frame(format_.get(), video_->index, 0, AVSEEK_FLAG_BACKWARD);
  if (index_size(*video_) == 0) return {};
  const AVIndexEntry first = *index_entry(*video_, 0);
  return std::pair(first, *index_entry(*video_, index_size(*video_) - 1));
}

StreamInfo Container::describe() const {
  StreamInfo info;
  info.name = name_;
  info.codec = own(avcodec_parameters_alloc());
  if (avcodec_parameters_copy(info.codec.get(), video_->codecpar) < 0) throw std::bad_alloc();
  if (const std::uint8_t* matrix = stream_side_data(*video_, AV_PKT_DATA_DISPLAYMATRIX))
    info.orientation = orientation_from_matrix(matrix);
  if (const auto* sphere =
          reinterpret_cast<const AVSphericalMapping*>(stream_side_data(*video_, AV_PKT_DATA_SPHERICAL))) {
    const auto* eyes = reinterpret_cast<const AVStereo3D*>(stream_side_data(*video_, AV_PKT_DATA_STEREO3D));
    // Apple tags flat video too, and FFmpeg 7 numbers that after the tile, as it does half spheres and
    // fisheyes.
    info.is_spherical = sphere->projection <= AV_SPHERICAL_EQUIRECTANGULAR_TILE;
    info.is_one_whole_sphere = sphere->projection == AV_SPHERICAL_EQUIRECTANGULAR &&
                               (eyes == nullptr || eyes->type == AV_STEREO3D_2D);
  }
  info.pixel_aspect = positive_or_zero(video_->sample_aspect_ratio);
  info.is_pipe = file_.is_pipe();

  const bool images = std::string_view(format_->iformat->name).ends_with("_pipe");
  info.has_timestamps = !images && (format_->iformat->flags & AVFMT_NOTIMESTAMPS) == 0;
#if LIBAVFORMAT_VERSION_MAJOR < 59
  // FFmpeg 4 does not mark bare streams so, and mixes a default of 25 frames/s into their rate.
  if (format_->iformat->raw_codec_id != AV_CODEC_ID_NONE) info.has_timestamps = false;
#endif
  if (info.has_timestamps) {
    info.fps = positive_or_zero(video_->avg_frame_rate);
    const double guess = positive_or_zero(av_guess_frame_rate(format_.get(), video_, nullptr));
    // AVI's header counts the empty chunks that pad a slower video.
    if (info.fps == 0 || (is("avi") && guess > 0)) info.fps = guess;
  }

  if (is("mov") && video_->nb_frames > 0) {
    info.frames = shown_samples(*video_);
    info.frames_exact = true;
  } else if (info.has_timestamps && format_->duration > 0 && info.fps > 0) {
    info.frames =
        std::llround(std::min(1e12, info.fps * static_cast<double>(format_->duration) / AV_TIME_BASE));
  }
  info.declares_length = info.frames_exact || declared_end();
  return info;
}

}  // namespace lktrack::video
