// video → tracking → odometry and writing, each on its own thread. Frames are read on the caller's.

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "core/cpu_count.hpp"
#include "core/errors.hpp"
#include "core/file_names.hpp"
#include "core/text.hpp"
#include "io/result_reader.hpp"
#include "io/track_rows.hpp"
#include "pipeline/job_frame.hpp"
#include "pipeline/solve_stage.hpp"
#include "tracking/tracker.hpp"

namespace lktrack::pipeline {
namespace {

tracking::TrackerOptions tracker_options_of(const JobOptions& options) {
  tracking::TrackerOptions tracker = options.tracker;
  tracker.detect_corners = options.points.empty();
  const std::filesystem::path& points = tracker.detect_corners ? options.add_points : options.points;
  if (!points.empty()) tracker.seeds = io::read_points(points);
  tracker.descriptors = options.output.solve && options.camera.loops;
  tracking::validate_seeds(tracker.seeds);
  return tracker;
}

class ClipRun {
 public:
  ClipRun(const JobOptions& options, const JobHooks& hooks, JobOutputs& outputs, JobReport& report)
      : options_(options),
        hooks_(hooks),
        outputs_(outputs),
        report_(report),
        tracker_options_(tracker_options_of(options)),
        solver_(options.output.solve ? std::make_unique<SolveStage>(options, queued_frames()) : nullptr),
        writer_(queued_frames(), [this](auto& inbox) { write(inbox); }),
        tracker_(16, [this](auto& inbox) { track(inbox); }) {}

  /// False if it was interrupted.
  bool run() {
    video::Source source = open_source();
    try {
      decode(source);
      if (solver_ && hooks_.interrupted() && outputs_.keeps_tracks()) solver_->abandon();
      tracker_.finish();
      writer_.finish();
      if (solver_) {
        solver_->finish(report_, [&] {
          hooks_.progress({"solving", 0, 0});
          return hooks_.interrupted() && outputs_.keeps_tracks();
        });
      }
    } catch (const DeviceError&) {
      tracker_.stop();
      writer_.finish();
      if (report_.frames > 0 && outputs_.keeps_tracks()) outputs_.finish_partial(report_);
      throw;
    }
    report_.decoder = name_of(video::decoder_names, source.info().decoder);
    report_.warnings.insert(report_.warnings.end(), source.warnings().begin(), source.warnings().end());
    if (!source.damage().empty()) report_.failures.push_back({Outcome::input, source.damage()});
    warn_of_untracked_points();
    return !hooks_.interrupted();
  }

 private:
  /// About 25 MB of observations, which lets the tracker run on through a long adjustment.
  std::size_t queued_frames() const {
    return std::clamp<std::size_t>(
        1'000'000 / (tracker_options_.max_features + tracker_options_.seeds.size() + 1), 32, 2000);
  }

  video::Source open_source() {
    const Stopwatch stopwatch(report_.seconds.open_input);
    video::Options video_options = options_.video;
    video_options.interrupted = hooks_.interrupted;
    if (options_.tracker_device != "cpu" || video_options.decoder == video::Decoder::nvdec)
      video_options.gpu = options_.gpu;
    // Two cores are kept busy by the other stages, and threads in the decoder would only add their overhead.
    if (video_options.threads == 0 && usable_cores() <= 2) video_options.threads = 1;
    video::Source source(options_.input, video_options);
    report_.clip = source.info();
    tracking::validate_frame_size(report_.clip.width, report_.clip.height);
    const CameraSetup setup = make_setup(options_.camera, report_.clip, report_.warnings);
    outputs_.begin(setup);
    if (solver_) solver_->set_up(setup);
    return source;
  }

  /// Starts into ordinary memory, and does not wait for the device to offer its own.
  void decode(video::Source& source) {
    bool pinned = false;
    while (!hooks_.interrupted()) {
      if (!pinned && allocator_ready_) {
        source.set_allocator(allocator_);
        pinned = true;
      }
      std::optional<Frame> frame = timed(report_.seconds.decode, [&] { return source.read(); });
      if (!frame) break;
      tracker_.push(std::move(*frame));
      hooks_.progress({"tracking", tracked_frames_, report_.clip.declared_frames.value_or(0)});
    }
  }

  void track(Stage<Frame>::Inbox& inbox) {
    tracking::Tracker tracker = timed(report_.seconds.open_tracker, [&] {
      const std::shared_ptr<tracking::TrackerDevice> device = hooks_.open_device(options_.tracker_device);
      report_.tracker = fmt::format("{} ({})", tracking::type_name(device->info().type), device->info().name);
      return tracking::Tracker(device, tracker_options_);
    });
    allocator_ = tracker.allocator();
    allocator_ready_ = true;
    while (std::optional<Frame> frame = inbox.pop()) {
      hand_on(timed(report_.seconds.track, [&] { return tracker.push(std::move(*frame)); }));
    }
    hand_on(timed(report_.seconds.track, [&] { return tracker.finish(); }));
  }

  void hand_on(std::vector<FrameTracks> run) {
    for (FrameTracks& frame : run) {
      io::round_as_written(frame);
      const SharedTracks shared = std::make_shared<const FrameTracks>(std::move(frame));
      if (solver_) solver_->push(shared);
      writer_.push(shared);
      ++tracked_frames_;
    }
  }

  void write(Stage<SharedTracks>::Inbox& inbox) {
    while (const std::optional<SharedTracks> shared = inbox.pop()) {
      const Stopwatch stopwatch(report_.seconds.write);
      const FrameTracks& frame = **shared;
      outputs_.add(frame);
      if (report_.frames++ == 0) first_frame_ = frame.frame;
      last_frame_ = frame.frame;
      if (frame.cut) report_.cuts.push_back(frame.frame);
      report_.observations += std::ssize(frame.observations);
      report_.tracks += std::ssize(frame.observations) -
                        std::ranges::count(frame.observations, TrackEnd::none, &Observation::end);
    }
  }

  void warn_of_untracked_points() {
    const auto missed = std::ranges::count_if(tracker_options_.seeds, [&](const SeedPoint& seed) {
      const std::int64_t frame = seed.frame.value_or(first_frame_);
      return frame < first_frame_ || frame > last_frame_ || seed.x < -0.5 || seed.y < -0.5 ||
             seed.x > report_.clip.width - 0.5 || seed.y > report_.clip.height - 0.5;
    });
    if (missed > 0) {
      report_.warnings.push_back(fmt::format(
          "{} of the {} given points lie outside the {}x{} picture or frames {}-{}, and have no track",
          missed, tracker_options_.seeds.size(), report_.clip.width, report_.clip.height, first_frame_,
          last_frame_));
    }
    if (report_.observations == 0) report_.warnings.emplace_back("nothing in the picture could be tracked");
  }

  const JobOptions& options_;
  const JobHooks& hooks_;
  JobOutputs& outputs_;
  JobReport& report_;  // Each stage writes its own fields.
  const tracking::TrackerOptions tracker_options_;
  ImageAllocator allocator_;
  std::atomic<bool> allocator_ready_ = false;
  std::atomic<std::int64_t> tracked_frames_ = 0;
  std::int64_t first_frame_ = 0, last_frame_ = 0;
  // The tracker feeds the other two, so it is declared last and stops first.
  std::unique_ptr<SolveStage> solver_;
  Stage<SharedTracks> writer_;
  Stage<Frame> tracker_;
};

}  // namespace

JobReport run_clip_job(const JobOptions& options, const JobHooks& hooks) {
  exports::ReopenClip reopen;
  if (!is_stream_name(options.input)) {
    reopen = [&] {
      video::Options again = options.video;
      again.mask.clear();
      return video::Source(options.input, again);
    };
  }
  return run_job(options, hooks, reopen, [&](JobOutputs& outputs, JobReport& report) {
    return ClipRun(options, hooks, outputs, report).run();
  });
}

}  // namespace lktrack::pipeline
