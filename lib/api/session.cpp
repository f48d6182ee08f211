#include <cstring>
#include <utility>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "io/track_rows.hpp"
#include "lktrack/lktrack.hpp"
#include "options/rules.hpp"
#include "options/schema.hpp"
#include "pipeline/assess.hpp"
#include "pipeline/camera_setup.hpp"
#include "pipeline/solve_stage.hpp"
#include "tracking/tracker.hpp"

namespace lktrack {
namespace {

pipeline::JobOptions job_options_of(const SessionOptions& options) {
  if (std::min(options.width, options.height) < 1)
    throw UsageError("a session needs the frames' width and height");
  if (!(options.focal >= 0 && options.focal <= 1e7))
    throw UsageError("the focal length must be from 0 to 1e7");
  tracking::validate_frame_size(options.width, options.height);
  const auto solver = from_name<solver::SolverKind>(options::solver_kind_names, options.solver);
  if (!solver) throw UsageError("the solver must be auto, cuda or cpu");
  pipeline::JobOptions job;
  job.solver = *solver;
  job.camera.file = options.camera_file;
  if (options.focal > 0) job.camera.focal = options.focal;
  job.camera.loops = options.close_loops;
  job.tracker.descriptors = options.solve && options.close_loops;
  options::apply_settings(options::schema(job), {{"max-features", std::to_string(options.max_features)}});
  options::validate(job);
  return job;
}

CameraPose public_pose(const FramePose& pose) {
  const auto& [q, t] = pose.world_from_camera;
  return {pose.frame,           pose.time,  pose.solved, pose.segment, {t[0], t[1], t[2]},
          {q.x, q.y, q.z, q.w}, pose.focal, pose.rmse};
}

}  // namespace

class Session::Impl {
 public:
  Impl(const SessionOptions& options, const pipeline::JobOptions& job)
      : solver_(options.solve ? std::make_unique<pipeline::SolveStage>(job, 256) : nullptr),
        tracker_(std::make_shared<tracking::TrackerDevice>(options.tracker), job.tracker) {
    report_.clip.width = options.width;
    report_.clip.height = options.height;
    if (solver_) solver_->set_up(pipeline::make_setup(job.camera, report_.clip, report_.warnings));
  }

  std::vector<TrackedFrame> push(const std::uint8_t* gray, std::size_t stride, double time) {
    if (gray == nullptr || stride < static_cast<std::size_t>(report_.clip.width)) {
      throw UsageError("a frame needs pixels, in rows at least as long as the width");
    }
    if (!std::isfinite(time) || time < last_time_)
      throw UsageError("times must be finite and never decrease");
    last_time_ = time;
    const GrayImage image = tracker_.allocator()(report_.clip.width, report_.clip.height);
    for (int y = 0; y < image.height; ++y) std::memcpy(image.row(y), gray + y * stride, image.width);
    return hand_on(tracker_.push({report_.frames++, time, image, {}}));
  }

  SessionResult finish() {
    SessionResult result;
    result.last_frames = hand_on(tracker_.finish());
    if (solver_) solver_->finish(report_, [] { return false; });
    pipeline::assess_solution(report_);
    result.warnings = report_.warnings;
    if (!report_.solution) return result;
    for (const FramePose& pose : report_.solution->frames) result.poses.push_back(public_pose(pose));
    for (const SolvedLandmark& point : report_.solution->landmarks) {
      result.points.push_back({point.segment, std::to_array(point.position.values), point.track_ids});
    }
    return result;
  }

 private:
  std::vector<TrackedFrame> hand_on(std::vector<FrameTracks> run) {
    std::vector<TrackedFrame> frames;
    for (FrameTracks& frame : run) {
      io::round_as_written(frame);
      frames.push_back({frame.frame, frame.time, {}});
      for (const Observation& seen : frame.observations) {
        frames.back().points.push_back(
            {seen.track_id, seen.x, seen.y, seen.error, seen.end != TrackEnd::none});
      }
      if (solver_) solver_->push(std::make_shared<const FrameTracks>(std::move(frame)));
    }
    return frames;
  }

  pipeline::JobReport report_;
  double last_time_ = -HUGE_VAL;
  std::unique_ptr<pipeline::SolveStage> solver_;
  tracking::Tracker tracker_;
};

Session::Session(const SessionOptions& options)
    : impl_(std::make_unique<Impl>(options, job_options_of(options))) {}
Session::Session(Session&&) noexcept = default;
Session& Session::operator=(Session&&) noexcept = default;
Session::~Session() = default;

std::vector<TrackedFrame> Session::push(const std::uint8_t* gray, std::size_t stride, double time) {
  if (!impl_) throw UsageError("the session has finished");
  return impl_->push(gray, stride, time);
}

SessionResult Session::finish() {
  if (!impl_) throw UsageError("the session has finished");
  return std::exchange(impl_, nullptr)->finish();
}

}  // namespace lktrack
