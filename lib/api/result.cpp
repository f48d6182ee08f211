#include "api/result.hpp"

#include <algorithm>

#include "api/controlled_job.hpp"
#include "core/text.hpp"
#include "options/rules.hpp"
#include "pipeline/summary.hpp"

namespace lktrack {
namespace {

using pipeline::Outcome;

constexpr Status status_of(Outcome outcome) {
  return static_cast<Status>(outcome);
}
static_assert(status_of(Outcome::done) == Status::done && status_of(Outcome::bug) == Status::bug &&
              status_of(Outcome::usage) == Status::usage && status_of(Outcome::input) == Status::input &&
              status_of(Outcome::output) == Status::output && status_of(Outcome::device) == Status::device &&
              status_of(Outcome::gate) == Status::gate &&
              status_of(Outcome::interrupted) == Status::cancelled);

Error error_of(const pipeline::Failure& failure) {
  return {status_of(failure.outcome), failure.message};
}

TrajectoryRow trajectory_row(const FramePose& pose) {
  const auto& [q, t] = pose.world_from_camera;
  return {{pose.frame,
           pose.time,
           pose.solved,
           pose.segment,
           {t[0], t[1], t[2]},
           {q.x, q.y, q.z, q.w},
           pose.focal,
           pose.rmse},
          name_of(motion_names, pose.motion),
          pose.inliers};
}

}  // namespace

LivePose api::live_pose(const ProvisionalPose& pose) {
  return {trajectory_row(pose.row), name_of(live_status_names, pose.status), pose.row.inliers};
}

Error api::current_error() {
  return error_of(pipeline::current_failure());
}

Result::Result(Impl&& impl) : impl_(std::make_shared<const Impl>(std::move(impl))) {}

const Result::Impl& Result::impl() const {
  return *static_cast<const Impl*>(impl_.get());
}

Status Result::status() const {
  return status_of(impl().report.outcome());
}

void Result::check() const {
  if (status() != Status::done) throw error_of(impl().report.failures.front());
}

std::vector<std::string> Result::errors() const {
  const std::vector<pipeline::Failure>& failures = impl().report.failures;
  std::vector<std::string> messages(failures.size());
  std::ranges::transform(failures, messages.begin(), &pipeline::Failure::message);
  return messages;
}

const std::vector<std::string>& Result::warnings() const {
  return impl().report.warnings;
}

const std::vector<std::filesystem::path>& Result::files() const {
  return impl().report.written;
}

std::string_view Result::verdict() const {
  return impl().report.solution ? name_of(verdict_names, impl().report.verdict()) : "";
}

std::string Result::summary() const {
  return pipeline::format_summary(impl().options, impl().report);
}

std::vector<TrackRow> Result::tracks() const {
  api::KeptTracks* kept = impl().tracks.get();
  if (kept == nullptr) throw Error(Status::usage, "the job did not keep its tracks");
  const std::lock_guard lock(kept->mutex);
  std::vector<TrackRow> rows;
  try {
    rows.reserve(impl().report.observations);
    kept->spool.rewind();
    while (const std::optional<FrameTracks> frame = kept->spool.next()) {
      for (const Observation& seen : frame->observations) {
        rows.push_back({frame->frame, frame->time, seen.track_id, seen.x, seen.y, seen.error,
                        name_of(track_end_names, seen.end)});
      }
    }
  } catch (...) {
    throw api::current_error();
  }
  return rows;
}

std::vector<TrajectoryRow> Result::trajectory() const {
  const std::optional<Solution>& solution = impl().report.solution;
  if (!solution) return {};
  std::vector<TrajectoryRow> rows(solution->frames.size());
  std::ranges::transform(solution->frames, rows.begin(), trajectory_row);
  return rows;
}

std::vector<PointRow> Result::points() const {
  const std::optional<Solution>& solution = impl().report.solution;
  if (!solution) return {};
  std::vector<PointRow> rows;
  for (const SolvedLandmark& point : solution->landmarks) {
    rows.push_back({{point.segment, std::to_array(point.position.values), point.track_ids},
                    point.rmse,
                    point.parallax_deg});
  }
  return rows;
}

Result Result::write(const Options& outputs, const Control& control) const {
  api::ControlledJob job(control);
  job.tracks = impl().tracks;
  return job.run([&] {
    job.options = options::with_other_outputs(impl().options, api::settings_of(outputs));
    std::unique_lock<std::recursive_mutex> lock;
    if (job.tracks) lock = std::unique_lock(job.tracks->mutex);
    return pipeline::run_rewrite_job(job.options, job.hooks, impl().report,
                                     job.tracks ? &job.tracks->spool : nullptr);
  });
}

}  // namespace lktrack
