#pragma once

#include <deque>
#include <functional>

#include "video/decode/codec.hpp"
#include "video/decode/hardware.hpp"

namespace lktrack::video {

/// Decodes packets in order, and gives the same pictures whatever its number of threads.
///
/// With several threads, libavcodec neither says which picture is damaged nor patches it the same way
/// twice. So packets are kept since the last key frame. At the first sign of damage they are decoded
/// again by a new decoder with one thread, which goes on to the next clean start.
///
/// A hardware decoder goes first. From the first packet that it does not decode cleanly, the software takes
/// over in the same way, and so it alone decides what is damaged.
class StreamDecoder : public PictureStream {
 public:
  using Supply = std::function<std::optional<Packet>()>;

  StreamDecoder(const StreamInfo& stream, CodecOptions options, Supply supply,
                std::unique_ptr<HardwareDecoder> hardware);

  std::optional<Picture> next() override;

  /// After the end: goes on with more packets from the supply, which begin with a clean start.
  void resume(int threads);

 private:
  struct Sent {
    Packet packet;
    bool delivered = false;
    bool by_hardware = false;
  };

  std::int64_t history_end() const { return history_start_ + static_cast<std::int64_t>(history_.size()); }
  Sent& sent(std::int64_t number) { return history_[number - history_start_]; }
  void open_codec(bool careful);
  void start_replay();
  const Packet* packet_at_cursor();
  void step_hardware();
  void run_software();
  void feed();
  void note_outcome(int status);
  std::optional<std::int64_t> dropped_before(const AVFrame* next);
  void give_up_on(std::int64_t number);
  void deliver(AvPointer<AVFrame> frame);
  void forget_before(std::int64_t number);
  void trim_history(std::int64_t delivered);

  const StreamInfo& stream_;
  CodecOptions options_;
  Supply supply_;
  AVCodecID codec_id_;
  std::unique_ptr<Codec> codec_;
  std::unique_ptr<HardwareDecoder> hardware_;
  bool on_hardware_;
  std::deque<Sent> history_;
  std::size_t history_bytes_ = 0;
  std::int64_t history_start_ = 0;  ///< Packets are numbered as they come.
  std::int64_t cursor_ = 0;         ///< The next to send.
  std::int64_t checked_ = -1;       ///< Packets up to here decoded without damage before the replay.
  std::int64_t latest_key_ = 0;
  std::int64_t replay_start_ = 0;
  std::optional<double> start_time_;  ///< Of the first packet of the run.
  bool careful_ = false;
  bool draining_ = false;
  int errors_in_a_row_ = 0;
  std::deque<Picture> events_;
};

}  // namespace lktrack::video
