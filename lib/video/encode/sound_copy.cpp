#include "video/encode/sound_copy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "video/demux/container.hpp"

namespace lktrack::video {
namespace {

bool plays_in_browsers(const AVCodecParameters& sound) {
  const AVCodecID id = sound.codec_id;
  const bool has_header = sound.extradata_size > 0;
  return sound.sample_rate > 0 &&
         (id == AV_CODEC_ID_AAC || (id == AV_CODEC_ID_MP3 && sound.sample_rate >= 16000) ||
          (has_header && (id == AV_CODEC_ID_OPUS || id == AV_CODEC_ID_FLAC)));
}

}  // namespace

bool has_sound(const std::filesystem::path& input) {
  const Container container(input, [] { return false; });
  return std::ranges::any_of(
      std::span(container.format().streams, container.format().nb_streams),
      [](const AVStream* stream) { return stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO; });
}

SoundCopy::SoundCopy(const std::filesystem::path& input, double origin, Mp4File& file,
                     std::vector<std::string>& warnings)
    : name_(display_name(input)),
      input_(std::make_unique<Container>(input, [] { return false; })),
      file_(file),
      warnings_(warnings) {
  for (AVStream* stream : std::span(input_->format().streams, input_->format().nb_streams)) {
    if (stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO) add_track(*stream, origin);
    if (!tracks_.contains(stream->index)) stream->discard = AVDISCARD_ALL;
  }
}

SoundCopy::~SoundCopy() = default;

void SoundCopy::add_track(const AVStream& from, double origin) {
  Track track;
  track.from = &from;
  track.shift = -origin;
  const char* codec = avcodec_get_name(from.codecpar->codec_id);
  if (!plays_in_browsers(*from.codecpar)) {
    try {
      track.aac = std::make_unique<AacEncoder>(*from.codecpar);
    } catch (const InputError& error) {
      warnings_.push_back(fmt::format("the sound in stream {} of {} ({}) is left out: {}", from.index, name_,
                                      codec, error.what()));
      return;
    }
    warnings_.push_back(fmt::format(
        "the sound in stream {} of {} is encoded again as AAC, since browsers do not play {} in an MP4",
        from.index, name_, codec));
  }
  track.to = &file_.add_stream();
  AVCodecParameters* parameters = track.to->codecpar;
  check_written(track.aac ? avcodec_parameters_from_context(parameters, &track.aac->encoder())
                          : avcodec_parameters_copy(parameters, from.codecpar),
                file_.path());
  parameters->codec_tag = 0;
  track.to->time_base = {1, parameters->sample_rate};
  track.to->disposition = from.disposition;
  if (const AVDictionaryEntry* language = av_dict_get(from.metadata, "language", nullptr, 0))
    av_dict_set(&track.to->metadata, "language", language->value, 0);
  tracks_.emplace(from.index, std::move(track));
}

bool SoundCopy::read() {
  constexpr double max_jitter = 0.5;  // As for the pictures' times.
  while (!tracks_.empty()) {
    av_packet_unref(packet_.get());
    // The pictures' own pass reports a file that is cut short.
    if (av_read_frame(&input_->format(), packet_.get()) < 0) break;
    const auto found = tracks_.find(packet_->stream_index);
    if (found == tracks_.end() || packet_->size == 0) continue;
    Track& track = found->second;
    const double tick = av_q2d(track.from->time_base), expected = track.end.value_or(0);
    double start =
        packet_->pts == AV_NOPTS_VALUE ? expected : static_cast<double>(packet_->pts) * tick + track.shift;
    if (track.end && start < expected - max_jitter) {  // Recordings were joined, or the clock wrapped.
      track.shift += expected - start;
      start = expected;
    }
    track.end = start + static_cast<double>(packet_->duration) * tick;
    waiting_ = start;
    return true;
  }
  return false;
}

AacEncoder::Sink SoundCopy::sink_of(const Track& track) {
  return [this, &track](AVPacket& packet) { file_.write(packet, *track.to, track.aac->encoder().time_base); };
}

void SoundCopy::write(Track& track, double seconds) {
  // A decoder needs the packets just before the first that is heard. The MP4's edit list hides them.
  constexpr double lead = 0.1;
  if (track.end.value_or(seconds) < -lead || seconds >= limit_) return;
  if (track.aac) {
    if (!track.aac->add(*packet_, seconds, sink_of(track)) && !std::exchange(track.is_damaged, true)) {
      warnings_.push_back(
          fmt::format("the sound of {} is damaged; what cannot be decoded is silent, from {:.2f} s", name_,
                      std::max(seconds, 0.0)));
    }
    return;
  }
  const AVRational samples = {1, track.to->codecpar->sample_rate};
  track.last_tick = std::max<std::int64_t>(track.last_tick + 1, std::llround(seconds * samples.den));
  packet_->pts = packet_->dts = track.last_tick;
  packet_->duration = av_rescale_q(packet_->duration, track.from->time_base, samples);
  packet_->flags &= ~AV_PKT_FLAG_DISCARD;
  file_.write(*packet_, *track.to, samples);
}

void SoundCopy::write_until(double seconds) {
  while ((waiting_ || read()) && waiting_ < seconds)
    write(tracks_.at(packet_->stream_index), std::exchange(waiting_, {}).value_or(0));
}

void SoundCopy::finish(double seconds) {
  constexpr double interleaving = 2;  // How far one stream may lie behind another in the file.
  limit_ = seconds;
  write_until(seconds + interleaving);
  for (auto& [index, track] : tracks_) {
    if (track.aac) track.aac->finish(sink_of(track));
  }
}

}  // namespace lktrack::video
