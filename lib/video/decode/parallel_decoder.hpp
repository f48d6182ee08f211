#pragma once

#include "video/convert/convert.hpp"
#include "video/decode/hardware.hpp"
#include "video/decode/lane_plan.hpp"
#include "video/demux/packet_queue.hpp"

namespace lktrack::video {

/// The fastest way to decode the queue to gray within the budget. Where there are cores or engines for it,
/// runs of packets between clean starts are decoded side by side: one decoder's threads wait for each other's
/// reference frames, and stop scaling at about six cores.
///
/// `sample` is a decoded frame, which tells what a decoder's buffers take.
std::unique_ptr<PictureStream> decode_for_gray(PacketQueue& packets, const FrameLayout& layout,
                                               const AVFrame& sample, const DecodeBudget& budget,
                                               const HardwareOffer& offer);

/// One software decoder, whose pictures keep their frames, in colour.
std::unique_ptr<PictureStream> decode_in_order(PacketQueue& packets, const AVFrame& sample,
                                               const DecodeBudget& budget);

}  // namespace lktrack::video
