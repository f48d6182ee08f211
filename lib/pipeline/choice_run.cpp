#include "pipeline/choice_run.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "core/cpu_count.hpp"
#include "core/errors.hpp"
#include "core/text.hpp"
#include "pipeline/assess.hpp"
#include "tracking/tracker.hpp"

namespace lktrack::pipeline {
namespace {

video::Replay open_replay(const JobOptions& options, JobReport& report) {
  const Stopwatch stopwatch(report.seconds.open_input);
  video::Options video = options.video;
  // Two cores are kept busy by the tracker, and threads in the decoder would only add their overhead.
  if (video.threads == 0 && usable_cores() <= 2) video.threads = 1;
  return {options.input, video};
}

/// A frame that damage has taken: a plane is lost there, and points are hidden, on the line between the
/// frames on either side.
FollowedFrame frame_between(const FollowedFrame& before, const FollowedFrame& after, std::int64_t index,
                            double time, bool is_plane) {
  constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
  const double share =
      static_cast<double>(index - before.index) / std::max<std::int64_t>(after.index - before.index, 1);
  FollowedFrame frame{index, time, before.points,
                      before.still_from_frame + (after.still_from_frame - before.still_from_frame) * share};
  for (std::size_t i = 0; i < frame.points.size(); ++i) {
    const Vec2d pixel = before.points[i].pixel + (after.points[i].pixel - before.points[i].pixel) * share;
    frame.points[i] = {is_plane ? Vec2d{unknown, unknown} : pixel, 0, false};
  }
  return frame;
}

}  // namespace

ChoiceRun::ChoiceRun(const JobOptions& job_options, const JobHooks& job_hooks, JobReport& job_report)
    : options(job_options),
      hooks(job_hooks),
      report(job_report),
      outputs_(options),
      memory_(options, hooks),
      clip_(open_replay(options, report)) {
  report.clip = choice.clip = clip_.info();
  report.decoder = name_of(video::decoder_names, clip_.info().decoder);
  choice.clip_name = clip_name(options.input);
  choice.first_number = options.video.first_frame;
  choice.frame = options.choice.frame.value_or(clip_.first_index());
  choice.is_plane = options.kind == options::JobKind::plane;
  choice.ruler = options.choice.ruler;
  choice.zero = options.choice.zero;
  choice.steady = options.choice.steady;
  if (options.choice.frame) expect_frame(choice.frame, "--frame");
}

void ChoiceRun::expect_frame(std::int64_t frame, const std::string& place) {
  expected_.emplace(frame, place);
  const std::optional<std::int64_t> count = clip_.info().declared_frames;
  const bool seems_late = count && frame >= clip_.first_index() + *count;
  if (frame < clip_.first_index() || (seems_late && frame > clip_.last_index())) refuse_frame(frame);
}

void ChoiceRun::refuse_frame(std::int64_t frame) {
  const std::string& place = expected_.at(frame);
  const std::int64_t first = clip_.first_index(), last = clip_.last_index();
  const std::string message =
      frame >= first && frame <= last
          ? fmt::format("{}: frame {} of {} is missing or damaged; choose another", place, frame,
                        options.input.string())
          : fmt::format("{}: frame {} is outside {}, which has frames {} to {}{}", place, frame,
                        options.input.string(), first, last,
                        options.video.start || options.video.end ? " between --start and --end" : "");
  if (place == "--frame") throw UsageError(message);
  throw InputError(message);
}

void ChoiceRun::read(std::int64_t from, std::int64_t to, const OnFrame& on_frame) {
  auto due = to < from ? expected_.end() : expected_.lower_bound(from);
  bool goes_on = true;
  clip_.visit(from, to, [&](const video::ColourFrame& frame) {
    if (due != expected_.end() && due->first < frame.index) refuse_frame(due->first);
    if (due != expected_.end() && due->first == frame.index) ++due;
    return goes_on = on_frame(frame);
  });
  if (goes_on && due != expected_.end() && due->first <= to) refuse_frame(due->first);
}

bool ChoiceRun::show_progress(std::int64_t frames_read, std::int64_t repeated) const {
  const std::optional<std::int64_t> count = clip_.info().declared_frames;
  hooks.progress({"following", frames_read, count ? *count + repeated : 0});
  return !hooks.interrupted();
}

void ChoiceRun::on_a_device(const std::function<void(const Device&)>& work) {
  const video::ClipInfo& clip = clip_.info();
  tracking::validate_frame_size(clip.width, clip.height);
  constexpr std::int64_t decoding_bytes_a_pixel = 48;
  clip_.limit_memory(memory_.take({options.input.string(), clip.width, clip.height,
                                   std::max<std::int64_t>(clip.declared_frames.value_or(INT64_MAX), 1),
                                   decoding_bytes_a_pixel * clip.width * clip.height},
                                  static_cast<std::int64_t>(options.video.memory)));
  const std::shared_ptr<DevicePool> pool = hooks.devices ? hooks.devices : std::make_shared<DevicePool>();
  std::vector<std::string> failures;
  for (const tracking::OpenClDeviceInfo& info : pool->rank(options.tracker_device, hooks.turn)) {
    try {
      const Device device = timed(report.seconds.open_tracker, [&] { return pool->open(info.index); });
      timed(report.seconds.track, [&] { work(device); });
      report.tracker = fmt::format("{} ({})", tracking::type_name(info.type), info.name);
      for (const std::string& failure : failures)
        report.warnings.push_back(fmt::format("tracking on {}, because {}", report.tracker, failure));
      return;
    } catch (const DeviceError& error) {
      if (hooks.waits_for_memory && dynamic_cast<const DeviceMemoryError*>(&error) != nullptr) throw;
      failures.emplace_back(error.what());
    }
  }
  throw DeviceError(fmt::format("{}", fmt::join(failures, ". Then ")));
}

void ChoiceRun::add(const FollowedFrame& frame) {
  add_skipped_before(frame.index, frame);
  keep(frame);
  latest_ = frame;
}

void ChoiceRun::add_skipped_before(std::int64_t end, const FollowedFrame& next) {
  const std::map<std::int64_t, double>& skipped = clip_.skipped();
  const FollowedFrame& before = latest_ ? *latest_ : next;
  for (auto one = skipped.upper_bound(latest_ ? latest_->index : -1);
       one != skipped.end() && one->first < end; ++one)
    keep(frame_between(before, next, one->first, one->second, choice.is_plane));
}

void ChoiceRun::keep(const FollowedFrame& frame) {
  frames_.add(frame);
  ++report.frames;
  const auto visible = std::ranges::count(frame.points, true, &FollowedPoint::visible);
  (choice.is_plane ? report.solved_frames : report.observations) += choice.is_plane ? visible > 0 : visible;
}

void ChoiceRun::gather_warnings() {
  for (const std::string& warning : clip_.warnings()) {
    if (std::ranges::count(report.warnings, warning) == 0) report.warnings.push_back(warning);
  }
  choice.warnings = report.warnings;
  if (!clip_.damage().empty()) choice.warnings.push_back(clip_.damage());
}

void ChoiceRun::conclude() {
  if (hooks.interrupted()) {
    report.failures = {{Outcome::interrupted, "interrupted"}};
    return outputs_.write_table(choice, frames_, false, report);
  }
  if (latest_) add_skipped_before(video::Replay::clip_end, *latest_);
  if (choice.is_plane && report.solved_frames < report.frames) {
    report.warnings.push_back(fmt::format("the plane is lost in {} of {} frames",
                                          report.frames - report.solved_frames, report.frames));
  }
  gather_warnings();
  if (hooks.followed) hooks.followed(choice, frames_);
  outputs_.write_table(choice, frames_, true, report);
  try {
    outputs_.write_exports(choice, frames_, clip_, hooks, report);
  } catch (...) {
    report.failures.push_back(current_failure());  // The table and the summary still stand.
  }
  gather_warnings();
  if (!clip_.damage().empty())
    report.failures.insert(report.failures.begin(), {Outcome::input, clip_.damage()});
  check_gates(options, report);
  report.seconds.total = timer_.elapsed();
  outputs_.write_summary(report);
}

}  // namespace lktrack::pipeline
