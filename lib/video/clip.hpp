#pragma once

#include "video/convert/convert.hpp"
#include "video/decode/hardware.hpp"
#include "video/demux/packet_queue.hpp"
#include "video/source.hpp"

namespace lktrack::video {

/// An input that is open and has given one picture, from which its size and orientation are known.
class Clip {
 public:
  /// Throws InputError.
  Clip(const std::filesystem::path& input, const Options& options);

  const StreamInfo& stream() const { return packets_.source().info(); }
  const ClipInfo& info() const { return info_; }
  const FrameLayout& layout() const { return layout_; }
  /// The files of a sequence with their frames; empty for a video.
  const std::vector<std::filesystem::path>& files() const { return files_; }
  const std::vector<std::int64_t>& positions() const { return positions_; }
  std::vector<std::string>& warnings() { return warnings_; }
  std::string shortfall() const { return packets_.source().shortfall(); }

  /// The bytes that one decoder takes for so many frames.
  std::int64_t least_memory(std::optional<std::int64_t> frames) const;
  void limit_memory(std::size_t bytes) { memory_ = bytes; }

  /// Lets decode() leave out frames before `start`, which counts from 0, where they can be counted unseen.
  void skip_before(const Position& start);
  /// For a reader who wants only the first frames: more threads would decode what nobody reads.
  void limit_threads_to(std::int64_t frames);
  /// Lets decode() use NVDEC for gray, as the options say. Throws DeviceError if they insist and it cannot.
  void choose_hardware(const Options& options, std::optional<std::int64_t> wanted_frames);
  /// Call once. The stream must not outlive the clip.
  std::unique_ptr<PictureStream> decode(bool colour);

 private:
  std::unique_ptr<PacketSource> open_packets(const Options& options);
  void decode_sample(Decoder wanted);
  bool sample_with_ffmpeg();
  bool sample_with_opencv();
  void describe(const Options& options);

  std::filesystem::path input_;
  bool live_;
  int threads_;
  std::size_t memory_;
  std::vector<std::filesystem::path> files_;
  std::vector<std::int64_t> positions_;
  PacketQueue packets_;
  Picture sample_;
  HardwareOffer hardware_;
  double coded_fps_ = 0;
  ClipInfo info_;
  FrameLayout layout_;
  std::vector<std::string> warnings_;
};

}  // namespace lktrack::video
