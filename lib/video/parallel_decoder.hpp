#pragma once

#include "video/codec.hpp"
#include "video/convert.hpp"
#include "video/packet_queue.hpp"

namespace lktrack::video {

struct DecodeBudget {
  int threads = 1;
  std::size_t memory = 0;
};

/// The fastest way to decode the queue to gray within the budget. Where there are cores for it, runs of
/// packets between clean starts are decoded side by side: one decoder's threads wait for each other's
/// reference frames, and stop scaling at about six cores.
///
/// `sample` is a decoded frame, which tells what a decoder's buffers take.
std::unique_ptr<PictureStream> decode_for_gray(PacketQueue& packets, const FrameLayout& layout,
                                               const AVFrame& sample, const DecodeBudget& budget,
                                               const NvdecDevice& nvdec);

/// One decoder, whose pictures keep their frames.
std::unique_ptr<PictureStream> decode_in_order(PacketQueue& packets, const AVFrame& sample,
                                               const DecodeBudget& budget, CodecOptions options);

}  // namespace lktrack::video
