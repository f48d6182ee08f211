#pragma once

#include "video/packet.hpp"

namespace lktrack::video {

struct DecodeBudget {
  int threads = 1;
  std::size_t memory = 0;
};

/// How a budget is spent. A lane is a thread with a decoder of its own.
struct LanePlan {
  int lanes = 1;
  int threads = 1;               ///< For all lanes' decoders together.
  std::size_t shortest_run = 1;  ///< Draining a decoder idles its threads, so short GOPs are joined.
  std::size_t frames_ahead = 1;  ///< Gray frames that may wait for the reader.

  /// The threads of a software decoder for a run of this length.
  int threads_for(std::size_t run) const;
  /// The decoders to have on a device once so many packets have been read.
  int hardware_lanes(int engines, std::size_t run, std::int64_t packets) const;
};

/// The share of a clip that the cores should decode beside so many video engines, to end when those do. It
/// must not depend on the load or on `--threads`, since decoders may disagree on a damaged stream.
double software_share(int cores, int engines);

/// `sample` is a decoded frame, which tells what a decoder's buffers take.
LanePlan plan_lanes(const StreamInfo& stream, const AVFrame& sample, const DecodeBudget& budget);

/// What decoding takes however small the budget is.
std::size_t least_decoder_bytes(const StreamInfo& stream, const AVFrame& sample, std::int64_t frames);

/// The threads of a decoder that has the budget to itself.
int lone_decoder_threads(const StreamInfo& stream, const AVFrame& sample, const DecodeBudget& budget);

}  // namespace lktrack::video
