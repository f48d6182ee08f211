// A job on a video or on images. Frames are decoded on the caller's thread, and tracked on another.

#include <algorithm>
#include <atomic>

#include "core/cpu_count.hpp"
#include "core/errors.hpp"
#include "core/text.hpp"
#include "pipeline/assess.hpp"
#include "pipeline/frame_dropper.hpp"
#include "pipeline/memory_claim.hpp"
#include "pipeline/stereo/right_clip.hpp"
#include "pipeline/tracking_chain.hpp"
#include "video/demux/input_file.hpp"

namespace lktrack::pipeline {
namespace {

class ClipRun {
 public:
  ClipRun(JobRun& run, MemoryClaim& memory) : run_(run), memory_(memory), chain_(run) {}

  void run() {
    // The device opens while the input does, unless the frames may turn out not to fit. NVDEC waits for it.
    if (!memory_.is_scarce() || run_.options.video.decoder == video::Decoder::nvdec) start_tracker();
    video::Source source = open_source();
    const std::int64_t queued = claim_memory(source);
    if (!tracker_) start_tracker();
    tracker_->set_capacity(queued);
    try {
      decode(source);
      chain_.drop_needless_solve();
      tracker_->finish();
      chain_.finish();
    } catch (const DeviceError&) {
      tracker_->stop();
      chain_.save_tracks_so_far();
      throw;
    }
    JobReport& report = run_.report;
    // Results without a frame must not replace older ones.
    if (report.frames == 0 && !source.damage().empty()) throw InputError(source.damage());
    if (report.solution) add_skipped_frames(*report.solution, source.skipped());
    report.decoder = name_of(video::decoder_names, source.info().decoder);
    report.warnings.insert(report.warnings.end(), source.warnings().begin(), source.warnings().end());
    if (!source.damage().empty()) report.failures.push_back({Outcome::input, source.damage()});
    if (right_) right_->finish(report, source.damage().empty() && !run_.hooks.interrupted());
    chain_.warn_of_untracked_points();
  }

 private:
  static constexpr std::int64_t most_queued = 16;

  void start_tracker() {
    tracker_.emplace(most_queued, [this](auto& inbox) { track(inbox); });
  }

  video::Source open_source() try {
    const Stopwatch stopwatch(run_.report.seconds.open_input);
    const JobOptions& options = run_.options;
    video::Options video_options = options.video;
    video_options.interrupted = run_.hooks.interrupted;
    video_options.live = run_.is_live();
    if (options.tracker_device != "cpu" || video_options.decoder == video::Decoder::nvdec)
      video_options.gpu = chain_.gpu();
    // Two cores are kept busy by the other stages, and threads in the decoder would only add their overhead.
    if (video_options.threads == 0 && usable_cores() <= 2) video_options.threads = 1;
    video::Source source(options.input, video_options);
    if (options.rig.is_stereo()) right_.emplace(options, video_options, source.info());
    chain_.begin(source.info());
    return source;
  } catch (const video::NoMemoryForFrame& frame) {
    constexpr std::int64_t usual_bytes_a_pixel = 24;
    memory_.take({input_name(), frame.width, frame.height, INT64_MAX,
                  usual_bytes_a_pixel * frame.width * frame.height});
    throw;
  }

  std::string input_name() const { return video::display_name(run_.options.input); }

  /// Returns how many frames may wait for the tracker.
  std::int64_t claim_memory(video::Source& source) {
    constexpr std::int64_t queue_bytes = 128 << 20;
    const video::ClipInfo& clip = source.info();
    const int clips = right_ ? 2 : 1;
    const std::int64_t frame_bytes =
        std::int64_t{clip.width} * clip.height * (clips + (run_.options.video.mask.empty() ? 0 : 1));
    const std::int64_t count = std::max<std::int64_t>(clip.declared_frames.value_or(INT64_MAX), 1);
    const std::int64_t queued = std::clamp<std::int64_t>(queue_bytes / frame_bytes, 2, most_queued);
    // One more is being decoded, and one uploaded.
    const std::int64_t supply = clips * source.least_memory() + std::min(count, queued + 2) * frame_bytes;
    const std::int64_t budget = memory_.take({input_name(), clip.width, clip.height, count, supply},
                                             static_cast<std::int64_t>(run_.options.video.memory));
    source.limit_memory(budget / clips);
    if (right_) right_->source().limit_memory(budget / clips);
    return queued;
  }

  /// Starts into ordinary memory, and does not wait for the device to offer its own.
  void decode(video::Source& source) {
    bool pinned = false;
    while (!run_.hooks.interrupted()) {
      if (!pinned && allocator_ready_) {
        source.set_allocator(allocator_);
        if (right_) right_->source().set_allocator(allocator_);
        pinned = true;
      }
      std::optional<Frame> frame = timed(run_.report.seconds.decode, [&] { return source.read(); });
      if (!frame) break;
      if (right_) timed(run_.report.seconds.decode, [&] { right_->complete(*frame); });
      tracker_->push(std::move(*frame));
      chain_.show_progress();
    }
  }

  void track(Stage<Frame>::Inbox& inbox) {
    allocator_ = chain_.open_tracker();
    allocator_ready_ = true;
    FrameDropper dropper;
    for (bool was_ready = false; std::optional<Frame> frame = inbox.pop(); was_ready = inbox.has_item()) {
      const bool may_drop = run_.is_live() && run_.report.clip.is_pipe;
      if (may_drop && dropper.should_drop(run_.timer.elapsed(), frame->time, !was_ready, inbox.has_item())) {
        chain_.drop(*frame);
      } else {
        chain_.track(std::move(*frame));
      }
    }
    chain_.close_tracker();
  }

  JobRun& run_;
  MemoryClaim& memory_;
  ImageAllocator allocator_;
  std::atomic<bool> allocator_ready_ = false;
  TrackingChain chain_;
  std::optional<RightClip> right_;
  // It feeds the chain, so it is declared last and stops first.
  std::optional<Stage<Frame>> tracker_;
};

}  // namespace

JobReport run_clip_job(const JobOptions& options, const JobHooks& hooks) {
  return run_job(options, hooks, [](JobRun& run) {
    MemoryClaim memory(run.options, run.hooks);
    try {
      ClipRun(run, memory).run();
    } catch (const std::bad_alloc&) {
      memory.blame_a_limit();
      throw;
    }
  });
}

}  // namespace lktrack::pipeline
