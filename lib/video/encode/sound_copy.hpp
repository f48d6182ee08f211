#pragma once

#include <map>

#include "video/encode/aac_encoder.hpp"
#include "video/encode/mp4_file.hpp"

namespace lktrack::video {

class Container;

/// Of a video file. Throws InputError if it is none.
bool has_sound(const std::filesystem::path& input);

/// Carries every stream of sound from a video file into an MP4: unchanged if browsers play it there, and
/// otherwise as AAC.
class SoundCopy {
 public:
  /// `origin` is the time of the MP4's first frame on the input's clock. Nothing may have been written to
  /// `file` yet. It and `warnings` must outlive the copy.
  SoundCopy(const std::filesystem::path& input, double origin, Mp4File& file,
            std::vector<std::string>& warnings);
  ~SoundCopy();

  /// Writes what starts before this time of the MP4.
  void write_until(double seconds);
  /// Likewise, and then ends each stream.
  void finish(double seconds);

 private:
  struct Track {
    const AVStream* from = nullptr;
    AVStream* to = nullptr;
    std::unique_ptr<AacEncoder> aac;
    double shift = 0;           ///< From the input's clock to the MP4's, in seconds.
    std::optional<double> end;  ///< Of the last packet that was read, on the MP4's clock.
    std::int64_t last_tick = INT64_MIN;
    bool is_damaged = false;
  };

  void add_track(const AVStream& from, double origin);
  bool read();
  void write(Track& track, double seconds);
  AacEncoder::Sink sink_of(const Track& track);

  std::string name_;
  std::unique_ptr<Container> input_;
  Mp4File& file_;
  std::vector<std::string>& warnings_;
  std::map<int, Track> tracks_;  ///< By the input's index.
  AvPointer<AVPacket> packet_ = own(av_packet_alloc());
  std::optional<double> waiting_;  ///< The start of `packet_`, while it is read and not written.
  double limit_ = 1e300;           ///< Packets from this time on are dropped.
};

}  // namespace lktrack::video
