#pragma once

#include "core/gpu_choice.hpp"
#include "video/decode/hardware.hpp"
#include "video/packet.hpp"

namespace lktrack::video {

/// Whether NVIDIA's driver is installed and the stream is of a kind for it. This opens no GPU.
bool nvdec_may_decode(const StreamInfo& stream, const AVFrame& sample);

/// The video engines of a GPU, for pictures like `sample`. The stream
/// and the sample must outlive the result. Throws DeviceError.
Hardware open_nvdec(const GpuChoice& gpu, const StreamInfo& stream, const AVFrame& sample);

}  // namespace lktrack::video
