#include "pipeline/assess.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "pipeline/gaps.hpp"

namespace lktrack::pipeline {
namespace {

bool is_finite_pose(const FramePose& pose) {
  const SE3d& motion = pose.world_from_camera;
  return std::isfinite(norm(motion.translation) + length(motion.rotation) + pose.focal + pose.rmse);
}

/// The last guard of the promise that no NaN reaches an output.
void drop_non_finite(Solution& solution) {
  for (FramePose& pose : solution.frames) {
    if (!pose.solved || is_finite_pose(pose)) continue;
    pose.solved = false;
    --solution.segments.at(pose.segment).solved_frames;
    solution.losses.push_back({pose.frame, pose.frame, "the solver diverged"});
    solution.verdict = std::max(solution.verdict, Verdict::doubtful);
    solution.reasons.push_back({"lost_frames", "the solver diverged", pose.frame, pose.frame});
  }
  std::erase_if(solution.landmarks, [](const SolvedLandmark& point) {
    return !std::isfinite(norm(point.position) + point.rmse);
  });
}

/// Frames that the input lacks are lost too.
void add_missing_frames(Solution& solution) {
  std::vector<LostStretch> gaps;
  fill_gaps(solution.frames, [&](const FramePose& added) { note_missing_frame(gaps, added.frame); });
  solution.losses.insert(solution.losses.end(), gaps.begin(), gaps.end());
  std::ranges::sort(solution.losses, {}, &LostStretch::first_frame);
}

std::string describe_losses(const JobReport& report, const Solution& solution) {
  constexpr std::size_t most_listed = 3;
  std::string text =
      fmt::format("{} of {} frames are lost", report.frames - report.solved_frames, report.frames);
  for (std::size_t i = 0; i < std::min(solution.losses.size(), most_listed); ++i) {
    const LostStretch& loss = solution.losses[i];
    text += fmt::format("{} {}", i == 0 ? ":" : ",", loss.first_frame);
    if (loss.last_frame != loss.first_frame) text += fmt::format("-{}", loss.last_frame);
    text += fmt::format(" ({})", loss.reason);
  }
  if (solution.losses.size() > most_listed) text += ", and more; --summary lists them all";
  return text;
}

}  // namespace

void add_skipped_frames(Solution& solution, const std::vector<video::SkippedFrame>& skipped) {
  std::vector<LostStretch> stretches;
  for (const video::SkippedFrame& frame : skipped) {
    FramePose& row = solution.frames.emplace_back();
    row.frame = frame.index;
    row.time = frame.time;
    note_missing_frame(stretches, frame.index);
  }
  std::ranges::stable_sort(solution.frames, {}, &FramePose::frame);
  solution.losses.insert(solution.losses.end(), stretches.begin(), stretches.end());
}

void assess_solution(JobReport& report) {
  if (!report.solution) return;
  Solution& solution = *report.solution;
  drop_non_finite(solution);
  add_missing_frames(solution);
  report.frames = std::max(report.frames, std::ssize(solution.frames));
  double squares = 0, inliers = 0;
  for (const FramePose& pose : solution.frames) {
    if (!pose.solved) continue;
    ++report.solved_frames;
    squares += pose.rmse * pose.rmse * pose.inliers;
    inliers += pose.inliers;
  }
  report.rmse = inliers > 0 ? std::sqrt(squares / inliers) : 0;
  report.warnings.insert(report.warnings.end(), solution.warnings.begin(), solution.warnings.end());
  // The verdict's reasons reach the terminal as warnings. Lost frames have a fuller one of their own.
  for (const Reason& reason : solution.reasons) {
    if (reason.code != "lost_frames" && std::ranges::count(report.warnings, describe(reason)) == 0)
      report.warnings.push_back(describe(reason));
  }
  if (report.solved_frames < report.frames) report.warnings.push_back(describe_losses(report, solution));
}

std::optional<int> choose_segment(const Solution& solution, std::optional<int> wanted) {
  const int count = static_cast<int>(solution.segments.size());
  if (count == 0) return std::nullopt;
  if (wanted && *wanted >= count) {
    throw UsageError(fmt::format("--segment {}: the last segment of this clip is {}", *wanted, count - 1));
  }
  const auto largest = std::ranges::max_element(solution.segments, {}, &Segment::solved_frames);
  return wanted.value_or(static_cast<int>(largest - solution.segments.begin()));
}

void check_gates(const JobOptions& options, JobReport& report) {
  const auto fail = [&](std::string message) {
    report.failures.push_back({Outcome::gate, std::move(message)});
  };
  if (options.required_verdict && report.verdict() > *options.required_verdict) {
    fail(fmt::format("the verdict is {}, and --require asks for {}", name_of(verdict_names, report.verdict()),
                     name_of(verdict_names, *options.required_verdict)));
  }
  if (options.min_solved && report.solved_share() < *options.min_solved) {
    fail(fmt::format("{} of {} frames are solved, and --min-solved asks for {:g}%", report.solved_frames,
                     report.frames, 100 * *options.min_solved));
  }
  if (options.max_rmse && report.solved_frames == 0) {
    fail("no frame is solved, so --max-rmse cannot be met");
  } else if (options.max_rmse && report.rmse > *options.max_rmse) {
    fail(fmt::format("the reprojection error is {:.3f} px, and --max-rmse allows {:g}", report.rmse,
                     *options.max_rmse));
  }
}

}  // namespace lktrack::pipeline
