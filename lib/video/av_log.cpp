#include "video/av_log.hpp"

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
}

#include <mutex>
#include <set>
#include <string_view>
#include <utility>

#include "video/options.hpp"

namespace lktrack::video {
namespace {

// Contexts made by OpenCV or by a host program log here too, so `opaque` is trusted only if it is listed.
struct Listeners {
  std::mutex mutex;
  std::set<void*> all;
};

Listeners& listeners() {
  static auto* instance = new Listeners;  // Never freed: a decoder's threads may log during exit.
  return *instance;
}

thread_local bool oversize_reported = false;

void route_log_line(void* context, int level, const char* format, va_list arguments) {
  if (level > AV_LOG_INFO || context == nullptr) return;
  if (std::string_view(format).starts_with("Picture size %ux%u")) {  // Logged for a size of 0 too.
    const std::int64_t width = va_arg(arguments, int), height = va_arg(arguments, int);
    oversize_reported |= width * height > max_frame_pixels;
  }
  const AVClass* kind = *static_cast<const AVClass**>(context);
  void* listener = nullptr;
  if (kind == avcodec_get_class()) {
    const auto& codec = *static_cast<AVCodecContext*>(context);
    // Before FFmpeg 6.1, threads lose the flag that goes with the notice. The decoder's errors would not do
    // instead: most are about metadata, and ordinary files have them.
    if (codec.codec_id == AV_CODEC_ID_H264 && level == AV_LOG_INFO) listener = codec.opaque;
  } else if (kind == avformat_get_class() && level <= AV_LOG_ERROR) {
    listener = static_cast<AVFormatContext*>(context)->opaque;
  }
  if (listener == nullptr) return;
  const std::lock_guard lock(listeners().mutex);
  if (listeners().all.contains(listener)) static_cast<DamageListener*>(listener)->hear();
}

}  // namespace

DamageListener::DamageListener() {
  static std::once_flag installed;
  std::call_once(installed, av_log_set_callback, route_log_line);
  const std::lock_guard lock(listeners().mutex);
  listeners().all.insert(this);
}

DamageListener::~DamageListener() {
  const std::lock_guard lock(listeners().mutex);
  listeners().all.erase(this);
}

bool take_oversize_report() {
  return std::exchange(oversize_reported, false);
}

}  // namespace lktrack::video
