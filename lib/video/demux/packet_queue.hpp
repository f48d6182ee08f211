#pragma once

#include <deque>

#include "video/options.hpp"
#include "video/packet.hpp"

namespace lktrack::video {

/// A PacketSource with foresight.
class PacketQueue {
 public:
  explicit PacketQueue(std::unique_ptr<PacketSource> source) : source_(std::move(source)) {}

  PacketSource& source() const { return *source_; }

  /// The packet that is `offset` places ahead, or null past the end.
  const Packet* peek(std::size_t offset);
  std::optional<Packet> pop();
  std::int64_t popped() const { return popped_; }

  /// The number of packets up to the first clean start after `at_least` of them, or up to the end.
  /// Nothing if that is too far to hold in memory.
  std::optional<std::size_t> run_length(std::size_t at_least);

  /// Lets pop() drop whole runs before `start`, which counts from 0, and count them as skipped frames.
  /// For streams with one frame in every packet.
  void skip_runs_before(const Position& start) { start_ = start; }

 private:
  bool skip_run();

  std::unique_ptr<PacketSource> source_;
  std::deque<Packet> ahead_;
  std::optional<Position> start_;
  std::optional<double> first_time_;
  std::int64_t popped_ = 0;
  std::int64_t skipped_ = 0;
};

}  // namespace lktrack::video
