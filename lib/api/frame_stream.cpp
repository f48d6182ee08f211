#include <utility>

#include "api/controlled_job.hpp"
#include "pipeline/stream_job.hpp"

namespace lktrack {
namespace {

std::vector<TrackedFrame> public_frames(const std::vector<pipeline::SharedTracks>& tracked) {
  std::vector<TrackedFrame> frames;
  for (const pipeline::SharedTracks& frame : tracked) {
    frames.push_back({frame->frame, frame->time, {}});
    for (const Observation& seen : frame->observations) {
      frames.back().points.push_back({seen.track_id, seen.x, seen.y, seen.error, seen.end != TrackEnd::none});
    }
  }
  return frames;
}

}  // namespace

class FrameStream::Impl {
 public:
  explicit Impl(const Control& control) : job(control) {}

  api::ControlledJob job;
  std::unique_ptr<pipeline::StreamJob> frames;
};

FrameStream::FrameStream(int width, int height, const Options& options, const Control& control)
    : impl_(std::make_unique<Impl>(control)) {
  try {
    api::ControlledJob& job = impl_->job;
    job.prepare(options::JobKind::stream, {}, options);
    impl_->frames = std::make_unique<pipeline::StreamJob>(job.options, job.hooks, width, height);
  } catch (...) {
    throw api::current_error();
  }
}

FrameStream::FrameStream(FrameStream&&) noexcept = default;
FrameStream& FrameStream::operator=(FrameStream&&) noexcept = default;
FrameStream::~FrameStream() = default;

std::vector<TrackedFrame> FrameStream::push(const std::uint8_t* gray, std::size_t stride, double time) {
  return push_pair(gray, nullptr, stride, time);
}

std::vector<TrackedFrame> FrameStream::push_pair(const std::uint8_t* left, const std::uint8_t* right,
                                                 std::size_t stride, double time) {
  if (!impl_) throw Error(Status::usage, "the clip has been finished");
  std::vector<TrackedFrame> frames;
  try {
    frames = public_frames(impl_->frames->push({left, stride}, time, {right, stride}));
  } catch (...) {
    throw api::current_error();
  }
  impl_->job.rethrow_from_callbacks();
  return frames;
}

Result FrameStream::finish(std::vector<TrackedFrame>* last_frames) {
  if (!impl_) throw Error(Status::usage, "the clip has been finished");
  const std::unique_ptr<Impl> impl = std::move(impl_);
  return impl->job.run([&] {
    std::vector<pipeline::SharedTracks> last;
    pipeline::JobReport report = impl->frames->finish(last);
    if (last_frames != nullptr) *last_frames = public_frames(last);
    return report;
  });
}

}  // namespace lktrack
