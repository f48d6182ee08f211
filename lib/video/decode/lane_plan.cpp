#include "video/decode/lane_plan.hpp"

extern "C" {
#include <libavutil/imgutils.h>
}

#include <algorithm>

namespace lktrack::video {
namespace {

constexpr int max_codec_threads = 16, reference_frames = 7;

/// A decoded frame with the motion vectors and padding that go with it.
std::size_t codec_frame_bytes(const AVFrame& sample) {
  const int bytes =
      av_image_get_buffer_size(static_cast<AVPixelFormat>(sample.format), sample.width, sample.height, 1);
  return static_cast<std::size_t>(std::max(bytes, 1)) * 3 / 2;
}

/// How many of `lanes` the runs of this length keep busy. Those behind the first are half done on average.
int busy_lanes(int lanes, std::size_t frames_ahead, std::size_t run) {
  return static_cast<int>(
      std::clamp<std::size_t>(1 + 2 * frames_ahead / std::max<std::size_t>(run, 1), 1, lanes));
}

}  // namespace

int LanePlan::threads_for(std::size_t run) const {
  const int busy = busy_lanes(lanes, frames_ahead, run);
  return std::min((threads + busy - 1) / busy, max_codec_threads);
}

int LanePlan::hardware_lanes(int engines, std::size_t run, std::int64_t packets) const {
  // Each takes 45 ms to open and holds memory on the GPU. More would outrun the solver, which is slowest
  // while its map is young.
  constexpr std::int64_t long_clip = 4000;
  const int most_useful = packets < long_clip ? 4 : 6;
  return busy_lanes(std::min(engines, most_useful), frames_ahead, run);
}

double software_share(int cores, int engines) {
  // Three engines keep up with the tracker, which needs some cores of its own, as the solver does.
  constexpr int enough_engines = 3, busy_cores = 3, cores_like_an_engine = 10;
  const int spare = engines < enough_engines ? std::max(cores - busy_cores, 0) : 0;
  return spare / static_cast<double>(spare + cores_like_an_engine * std::max(engines, 1));
}

LanePlan plan_lanes(const StreamInfo& stream, const AVFrame& sample, const DecodeBudget& budget) {
  constexpr int threads_a_lane = 3;
  const bool intra = stream.is_still || is_intra_only(stream.codec->codec_id);
  const std::size_t lane_bytes = codec_frame_bytes(sample) * (intra ? 3 : reference_frames + threads_a_lane);
  const int wanted = intra ? budget.threads : budget.threads * 3 / 8;
  LanePlan plan;
  plan.lanes = std::max(1, std::min<int>(wanted, static_cast<int>(budget.memory / 2 / lane_bytes)));
  plan.threads = intra             ? plan.lanes
                 : plan.lanes == 1 ? lone_decoder_threads(stream, sample, budget)
                                   : budget.threads * 9 / 8;
  plan.shortest_run = intra ? 2 : 24;
  const std::size_t left = budget.memory - std::min(budget.memory, plan.lanes * lane_bytes);
  const std::size_t gray_bytes = static_cast<std::size_t>(sample.width) * sample.height;
  plan.frames_ahead = std::clamp<std::size_t>(left / gray_bytes, 1, plan.lanes * (intra ? 4 : 150));
  return plan;
}

std::size_t least_decoder_bytes(const StreamInfo& stream, const AVFrame& sample, std::int64_t frames) {
  constexpr std::size_t packets = 32 << 20;
  const bool intra = stream.is_still || is_intra_only(stream.codec->codec_id);
  // The sample stays, and takes a picture's room too.
  const auto pictures = 1 + std::clamp<std::int64_t>(frames, 1, intra ? 2 : reference_frames);
  // Colour without a luma plane is converted through a packed copy.
  const AVPixFmtDescriptor& pixels = describe_pixels(sample);
  const std::size_t copy = (pixels.flags & AV_PIX_FMT_FLAG_RGB) == 0 ? 0 : pixels.comp[0].depth > 8 ? 8 : 3;
  return packets + pictures * codec_frame_bytes(sample) + copy * sample.width * sample.height;
}

int lone_decoder_threads(const StreamInfo& stream, const AVFrame& sample, const DecodeBudget& budget) {
  const auto affordable =
      static_cast<int>(std::min<std::size_t>(budget.memory / codec_frame_bytes(sample), 1000));
  return stream.frames == 1 ? 1 : std::min({budget.threads, std::max(affordable, 2), max_codec_threads});
}

}  // namespace lktrack::video
