#include "pipeline/tracking_chain.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/result_reader.hpp"
#include "io/track_rows.hpp"
#include "pipeline/camera_setup.hpp"
#include "pipeline/live_poses.hpp"

namespace lktrack::pipeline {
namespace {

tracking::TrackerOptions tracker_options_of(const JobRun& run) {
  const JobOptions& options = run.options;
  tracking::TrackerOptions tracker = options.tracker;
  tracker.live = run.is_live();
  tracker.assembles_in_background = !tracker.live && options.kind == options::JobKind::track;
  tracker.detect_corners = options.points.empty();
  const std::filesystem::path& points = tracker.detect_corners ? options.add_points : options.points;
  if (!points.empty()) tracker.seeds = io::read_points(points);
  tracker.descriptors = (options.output.solve || tracker.live) && options.camera.loops;
  tracking::validate_seeds(tracker.seeds);
  return tracker;
}

}  // namespace

TrackingChain::TrackingChain(JobRun& run)
    : run_(run),
      report_(run.report),
      tracker_options_(tracker_options_of(run)),
      tracker_(run.options.tracker_device, tracker_options_, run.hooks),
      solver_(run.options.output.solve
                  ? std::make_unique<SolveStage>(run.options, run.hooks, queued_frames(), gpu())
                  : nullptr),
      writer_(queued_frames(), [this](auto& inbox) { write(inbox); }) {}

TrackingChain::~TrackingChain() {
  tracker_.never_open();
}

void TrackingChain::begin(const video::ClipInfo& clip) {
  report_.clip = clip;
  tracking::validate_frame_size(clip.width, clip.height);
  report_.setup = make_setup(run_.options, clip, report_.warnings);
  tracker_.set_cameras(report_.setup);
  if (const std::optional<RigCamera>& right = report_.setup.right)
    pair_check_.emplace(run_.options, report_.setup.camera, *right);
  run_.outputs.begin(report_.setup);
  if (solver_) solver_->set_up(report_.setup);
  if (!run_.is_live()) return;
  live_ = std::make_unique<LivePoses>(report_.setup, run_.hooks, run_.options.live);
  report_.dropped_frames = 0;
  if (solver_) postponed_.emplace();
}

ImageAllocator TrackingChain::open_tracker() {
  const Stopwatch stopwatch(report_.seconds.open_tracker);
  return tracker_.open();
}

std::vector<SharedTracks> TrackingChain::track(Frame frame) {
  if (pair_check_) pair_check_->add(frame);
  std::vector<FrameTracks> done =
      timed(report_.seconds.track, [&] { return tracker_.push(std::move(frame)); });
  if (live_) live_->add(tracker_.latest());
  return hand_on(std::move(done));
}

void TrackingChain::drop(const Frame& frame) {
  report_.dropped_frames = report_.dropped_frames.value_or(0) + 1;
  live_->drop(frame);
}

std::vector<SharedTracks> TrackingChain::close_tracker() {
  std::vector<SharedTracks> last = hand_on(timed(report_.seconds.track, [&] { return tracker_.finish(); }));
  if (pair_check_ && !run_.hooks.interrupted()) pair_check_->close();
  return last;
}

void TrackingChain::show_progress() const {
  run_.hooks.progress({"tracking", tracked_frames_, report_.clip.declared_frames.value_or(0)});
}

void TrackingChain::drop_needless_solve() {
  if (solver_ && solve_is_needless()) solver_->give_up();
}

void TrackingChain::finish() {
  writer_.finish();
  report_.tracker = tracker_.device_name();
  std::ranges::move(tracker_.warnings(), std::back_inserter(report_.warnings));
  live_.reset();
  if (const std::int64_t dropped = report_.dropped_frames.value_or(0); dropped > 0) {
    report_.warnings.push_back(
        fmt::format("{} of {} frames were dropped, because they came faster than this machine tracks them; "
                    "lower --max-features, or the size or rate of the frames",
                    dropped, dropped + report_.frames));
  }
  if (!solver_) return;
  if (postponed_) solve_postponed();
  solver_->finish(report_, [&] {
    run_.hooks.progress({"solving", 0, 0});
    return solve_is_needless();
  });
  if (pair_check_) pair_check_->add_doubts(report_);
}

void TrackingChain::solve_postponed() {
  for (std::int64_t done = 0; std::optional<FrameTracks> frame = postponed_->next(); ++done) {
    if (solve_is_needless()) return solver_->give_up();
    run_.hooks.progress({"solving", done, report_.frames});
    solver_->push(std::make_shared<const FrameTracks>(std::move(*frame)));
  }
}

void TrackingChain::save_tracks_so_far() {
  writer_.finish();
  if (report_.frames > 0 && run_.outputs.keeps_tracks()) run_.outputs.finish_partial(report_);
}

void TrackingChain::warn_of_untracked_points() {
  const auto missed = std::ranges::count_if(tracker_options_.seeds, [&](const SeedPoint& seed) {
    const std::int64_t frame = seed.frame.value_or(first_frame_);
    return frame < first_frame_ || frame > last_frame_ || seed.x < -0.5 || seed.y < -0.5 ||
           seed.x > report_.clip.width - 0.5 || seed.y > report_.clip.height - 0.5;
  });
  if (missed > 0) {
    report_.warnings.push_back(fmt::format(
        "{} of the {} given points lie outside the {}x{} picture or frames {}-{}, and have no track", missed,
        tracker_options_.seeds.size(), report_.clip.width, report_.clip.height, first_frame_, last_frame_));
  }
  if (report_.observations == 0) report_.warnings.emplace_back("nothing in the picture could be tracked");
}

/// Saved tracks can be solved later, and without a file for the path there is nothing to save.
bool TrackingChain::solve_is_needless() const {
  return run_.hooks.interrupted() && (run_.outputs.keeps_tracks() || !run_.outputs.keeps_path());
}

/// About 25 MB of observations, which lets the tracker run on through a long adjustment.
std::size_t TrackingChain::queued_frames() const {
  return std::clamp<std::size_t>(
      1'000'000 / (tracker_options_.max_features + tracker_options_.seeds.size() + 1), 32, 2000);
}

std::vector<SharedTracks> TrackingChain::hand_on(std::vector<FrameTracks> frames) {
  std::vector<SharedTracks> shared;
  for (FrameTracks& frame : frames) {
    io::round_as_written(frame);
    if (pair_check_) pair_check_->add(frame);
    shared.push_back(std::make_shared<const FrameTracks>(std::move(frame)));
    if (solver_ && !postponed_) solver_->push(shared.back());
    writer_.push(shared.back());
    ++tracked_frames_;
  }
  return shared;
}

void TrackingChain::write(Stage<SharedTracks>::Inbox& inbox) {
  while (const std::optional<SharedTracks> shared = inbox.pop()) {
    const Stopwatch stopwatch(report_.seconds.write);
    const FrameTracks& frame = **shared;
    run_.outputs.add(frame);
    run_.hooks.tracked(frame);
    if (postponed_) postponed_->add(frame, true);
    if (report_.frames++ == 0) first_frame_ = frame.frame;
    last_frame_ = frame.frame;
    if (frame.cut) report_.cuts.push_back(frame.frame);
    report_.observations += std::ssize(frame.observations);
    report_.tracks += std::ssize(frame.observations) -
                      std::ranges::count(frame.observations, TrackEnd::none, &Observation::end);
  }
}

}  // namespace lktrack::pipeline
