#include "pipeline/tracked_clip.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "io/track_rows.hpp"
#include "pipeline/assess.hpp"

namespace lktrack::pipeline {
namespace {

video::Source open_tracked_clip(JobRun& run) {
  const Stopwatch stopwatch(run.report.seconds.open_input);
  video::Options options = run.options.video;
  options.interrupted = run.hooks.interrupted;
  return {run.options.tracked_clip, options};
}

int most_points_in(const std::vector<FrameTracks>& frames) {
  std::size_t most = 0;
  for (const FrameTracks& frame : frames) most = std::max(most, frame.observations.size());
  return static_cast<int>(most);
}

}  // namespace

TrackedClip::TrackedClip(JobRun& run)
    : run_(run),
      source_(open_tracked_clip(run)),
      devices_(run.hooks.devices ? run.hooks.devices : std::make_shared<DevicePool>()) {
  run.report.clip = source_.info();
  if (!run.options.camera.loops) return;
  std::ranges::move(devices_->rank(run.options.tracker_device, run.hooks.turn),
                    std::back_inserter(candidates_));
}

GpuChoice TrackedClip::gpu() const {
  const auto answer = [uuid = candidates_.empty() ? std::nullopt : candidates_.front().uuid] { return uuid; };
  return {answer, answer, run_.hooks.turn};
}

void TrackedClip::replay(io::TrackTable table, const std::function<void(FrameTracks)>& take) {
  JobReport& report = run_.report;
  const JobOptions& options = run_.options;
  if (options.camera.loops)
    describer_.emplace(options.tracker, report.clip.width, report.clip.height, most_points_in(table.frames));
  const std::int64_t first = table.frames.front().frame, last = table.frames.back().frame;
  auto next = table.frames.begin();
  bool has_begun = false, times_agree = true;
  while (!run_.hooks.interrupted()) {
    const std::optional<Frame> frame = timed(report.seconds.decode, [&] { return source_.read(); });
    // lktrack's JSON lists all the frames of its job. A table cannot list those without tracks.
    if (!frame || (table.setup && frame->index > last)) break;
    for (; next != table.frames.end() && next->frame < frame->index; ++next) {
      if (has_begun || !options.video.start) require_no_tracks(*next);
    }
    has_begun = true;
    const bool is_listed = next != table.frames.end() && next->frame == frame->index;
    if (!is_listed && (table.setup || (frame->index > first && frame->index < last))) continue;
    FrameTracks tracks = is_listed ? std::move(*next++) : FrameTracks();
    times_agree &= tracks.observations.empty() || std::abs(tracks.time - frame->time) < 1e-3;
    tracks.frame = frame->index;
    tracks.time = frame->time;
    io::round_as_written(tracks);
    if (describer_) describe(frame->image, tracks);
    take(std::move(tracks));
  }
  if (run_.hooks.interrupted()) return;
  if (!options.video.end)
    std::for_each(next, table.frames.end(), [&](const auto& rest) { require_no_tracks(rest); });
  if (table.has_times && !times_agree && !options.video.fps && options.video.timestamps.empty()) {
    report.warnings.push_back(
        fmt::format("the times in {} are not those of {}, which are used; if it was tracked with --fps, "
                    "--timestamps or --first-frame, give that again",
                    options.input.string(), options.tracked_clip.string()));
  }
}

void TrackedClip::require_no_tracks(const FrameTracks& unpaired) const {
  if (unpaired.observations.empty()) return;
  throw InputError(
      fmt::format("{} has tracks in frame {}, which {} lacks; give the clip that was tracked, with the same "
                  "--first-frame",
                  run_.options.input.string(), unpaired.frame, run_.options.tracked_clip.string()));
}

void TrackedClip::describe(const GrayImage& image, FrameTracks& tracks) {
  const Stopwatch stopwatch(run_.report.seconds.track);
  while (true) {
    const tracking::OpenClDeviceInfo& device = candidates_.front();
    try {
      if (!std::exchange(is_open_, true)) {
        run_.report.tracker = fmt::format("{} ({})", tracking::type_name(device.type), device.name);
        describer_->open(devices_->open(device.index));
      }
      return describer_->describe(image, tracks);
    } catch (const DeviceError& error) {
      if (candidates_.size() == 1) throw;
      run_.report.warnings.push_back(
          fmt::format("describing the tracks on the next device, because {}", error.what()));
      candidates_.pop_front();
      is_open_ = false;
    }
  }
}

void TrackedClip::finish() {
  JobReport& report = run_.report;
  if (report.solution) add_skipped_frames(*report.solution, source_.skipped());
  report.decoder = name_of(video::decoder_names, source_.info().decoder);
  report.warnings.insert(report.warnings.end(), source_.warnings().begin(), source_.warnings().end());
  if (!source_.damage().empty()) report.failures.push_back({Outcome::input, source_.damage()});
  if (describer_ && !describer_->tracks_fit_pictures()) {
    report.warnings.push_back(
        fmt::format("the tracks do not follow the pictures of {}; check that it is the clip that was "
                    "tracked, with the same size and frame numbers",
                    run_.options.tracked_clip.string()));
  }
}

}  // namespace lktrack::pipeline
