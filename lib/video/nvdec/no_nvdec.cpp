// For a build without NVIDIA's codec headers.

#include "core/errors.hpp"
#include "video/nvdec/nvdec.hpp"

namespace lktrack::video {

bool nvdec_may_decode(const StreamInfo& /*stream*/, const AVFrame& /*sample*/) {
  return false;
}

Hardware open_nvdec(const GpuChoice& /*gpu*/, const StreamInfo& /*stream*/, const AVFrame& /*sample*/) {
  throw DeviceError(
      "--decoder nvdec needs an NVIDIA GPU and a build with libffmpeg-nvenc-dev, which this is not; use "
      "--decoder auto");
}

}  // namespace lktrack::video
