#include "video/nvdec.hpp"

extern "C" {
#include <libavutil/hwcontext.h>
#include <libavutil/imgutils.h>
}

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "core/errors.hpp"

namespace lktrack::video {

NvdecDevice open_nvdec(int gpu) {
  static std::mutex mutex;
  static std::map<int, std::weak_ptr<AVBufferRef>> devices;
  const std::lock_guard lock(mutex);
  if (NvdecDevice device = devices[gpu].lock()) return device;
  // Not the primary context: FFmpeg would make the solver's waits on it sleep instead of spin.
  AVBufferRef* created = nullptr;
  if (av_hwdevice_ctx_create(&created, AV_HWDEVICE_TYPE_CUDA, std::to_string(gpu).c_str(), nullptr, 0) < 0) {
    throw DeviceError(
        "--decoder nvdec needs an NVIDIA GPU and its driver, and none was found; use --decoder auto");
  }
  NvdecDevice device(created, AvDeleter());
  devices[gpu] = device;
  return device;
}

AvPointer<AVFrame> FrameDownloader::download(AVFrame& on_device, bool luma_only) {
  constexpr int alignment = 32;
  const AVPixelFormat format = reinterpret_cast<AVHWFramesContext*>(on_device.hw_frames_ctx->data)->sw_format;
  const int size = av_image_get_buffer_size(format, on_device.width, on_device.height, alignment);
  if (size != pooled_size_) {
    pool_ = own(av_buffer_pool_init(size, nullptr));
    pooled_size_ = size;
  }
  AvPointer<AVFrame> host = own(av_frame_alloc());
  host->format = format;
  host->width = on_device.width;
  host->height = on_device.height;
  host->buf[0] = own(av_buffer_pool_get(pool_.get())).release();
  av_image_fill_arrays(host->data, host->linesize, host->buf[0]->data, format, host->width, host->height,
                       alignment);
  // The transfer stops at the first plane that the source lacks.
  if (luma_only) std::fill(std::begin(on_device.data) + 1, std::end(on_device.data), nullptr);
  int status = av_hwframe_transfer_data(host.get(), &on_device, 0);
  if (status >= 0) status = av_frame_copy_props(host.get(), &on_device);
  if (status < 0)
    throw DeviceError(fmt::format("NVDEC failed ({}); use --decoder auto", av_error_text(status)));
  return host;
}

}  // namespace lktrack::video
