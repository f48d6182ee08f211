#include "pipeline/job_outputs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/errors.hpp"
#include "core/file_names.hpp"
#include "export/plate.hpp"
#include "io/calibration/calibration.hpp"
#include "io/residuals_writer.hpp"
#include "io/trajectory_writer.hpp"
#include "pipeline/assess.hpp"
#include "pipeline/overwrites.hpp"
#include "pipeline/stopwatch.hpp"
#include "pipeline/summary.hpp"

namespace lktrack::pipeline {
namespace {

/// Runs a step whose failure should not cost the user the other files. False if it failed.
bool attempt(JobReport& report, const std::function<void()>& step) {
  try {
    step();
    return true;
  } catch (...) {
    report.failures.push_back(current_failure());
    return false;
  }
}

bool has_one_segment_output(const options::OutputOptions& output) {
  return !output.exports.files.empty() || !output.camera.empty() ||
         (!output.trajectory.empty() && io::holds_one_segment(io::trajectory_format(output.trajectory)));
}

void warn_of_other_segments(JobReport& report, const Solution& solution, int segment) {
  if (solution.segments.size() < 2) return;
  const Segment& chosen = solution.segments[segment];
  const std::string warning = fmt::format(
      "of {} segments, the largest is exported: segment {}, frames {}-{}; --segment picks another",
      solution.segments.size(), segment, chosen.first_frame, chosen.last_frame);
  // A finished job that writes more files may have said so already.
  if (std::ranges::count(report.warnings, warning) == 0) report.warnings.push_back(warning);
}

void place_in_world(JobReport& report, Solution& solution, const options::OutputOptions& output) {
  const int exported = output.segment.value_or(choose_segment(solution, {}).value_or(0));
  if (const auto& scale = output.world.scale) {
    attempt(report, [&] {
      const int scaled = world::apply_scale(solution, *scale);
      if (scaled == exported) return;
      report.warnings.push_back(fmt::format(
          "--scale scales only the segment of its tracks; add --segment {} to export it", scaled));
    });
  }
  attempt(report, [&] { world::place(solution, output.world, exported, report.warnings); });
}

/// Empty if the job has no pictures that can be read twice.
exports::ReopenClip clip_reopener(const JobOptions& options) {
  if (options.clip().empty() || is_stream_name(options.clip())) return {};
  return [&options] {
    video::Options again = options.video;
    again.mask.clear();
    return video::Source(options.clip(), again);
  };
}

}  // namespace

JobOutputs::JobOutputs(const JobOptions& options) : options_(options) {
  const options::OutputOptions& output = options.output;
  refuse_overwrites(options);
  if (!output.result.empty()) result_.emplace(output.result);
  if (!output.trajectory.empty()) trajectory_.emplace(output.trajectory);
  if (!output.camera.empty()) camera_.emplace(output.camera);
  if (!output.residuals.empty()) residuals_.emplace(output.residuals);
  if (!output.summary.empty()) summary_.emplace(output.summary);
  if (!output.exports.empty()) exports_.emplace(output.exports, clip_reopener(options));
}

void JobOutputs::begin(const CameraSetup& setup) {
  if (result_) result_->begin(setup);
}

void JobOutputs::add(const FrameTracks& frame) {
  if (result_ && options_.output.tracks) result_->add(frame);
  if (exports_) exports_->add(frame);
}

std::vector<io::OutputFile*> JobOutputs::write_results(JobReport& report, std::optional<int> segment) {
  const Stopwatch stopwatch(report.seconds.write);
  const Solution* solution = report.solution ? &*report.solution : nullptr;
  std::vector<io::OutputFile*> files;
  if (result_) {
    result_->end(solution);
    files.push_back(&result_->file());
  }
  if (trajectory_ && solution != nullptr) {
    const io::TrajectoryFormat format = io::trajectory_format(trajectory_->path());
    const bool has_its_segment = segment || !io::holds_one_segment(format) || solution->segments.empty();
    std::optional<int> plate_height;
    if (segment && options_.output.exports.overscan)
      plate_height = exports::plate_of(*solution, *segment, true).camera.height;
    std::string text;
    if (has_its_segment && attempt(report, [&] {
          text = io::format_trajectory(*solution, format, segment.value_or(0), plate_height);
        })) {
      trajectory_->write(text);
      files.push_back(&*trajectory_);
    }
  }
  if (camera_ && report.camera) {
    camera_->write(io::format_calibration(report.camera->camera));
    files.push_back(&*camera_);
  }
  if (residuals_ && solution != nullptr && solution->residuals.empty() && report.tracks > 0) {
    report.failures.push_back(
        {Outcome::usage, "--residuals is measured while solving, so give it when the job starts"});
  } else if (residuals_ && solution != nullptr) {
    residuals_->write(io::format_residuals(solution->residuals));
    files.push_back(&*residuals_);
  }
  return files;
}

void JobOutputs::finish(JobReport& report, const JobHooks& hooks) {
  const options::OutputOptions& output = options_.output;
  std::optional<int> segment;
  if (report.solution) {
    Solution& solution = *report.solution;
    place_in_world(report, solution, output);
    attempt(report, [&] { segment = choose_segment(solution, output.segment); });
    if (segment) report.camera = solution.segments[*segment].calibration;
    if (segment && !output.segment && has_one_segment_output(output)) {
      warn_of_other_segments(report, solution, *segment);
    }
    if (camera_ && solution.segments.empty()) {
      report.failures.push_back(
          {Outcome::output, fmt::format("cannot write {}: no frame is solved", camera_->path().string())});
    }
  }
  // All are written before any is named, so that a full disk cannot pair new tracks with an old path.
  for (io::OutputFile* file : write_results(report, segment)) {
    file->commit();
    report.written.push_back(file->path());
  }
  if (!exports_) return;
  const Stopwatch stopwatch(report.seconds.exports);
  const Solution unsolved;
  const std::filesystem::path& named = options_.clip().empty() ? options_.input : options_.clip();
  const exports::ExportSource source{named.empty() ? "frames" : clip_name(named), report.clip,
                                     report.solution ? *report.solution : unsolved, segment, report.warnings};
  attempt(report, [&] {
    exports_->warn(source, report.warnings);
    exports_->write(source, report.written, [&](std::int64_t frames) {
      hooks.progress({"exporting", frames, report.frames});
      return !hooks.interrupted();
    });
  });
  if (hooks.interrupted()) report.failures.push_back({Outcome::interrupted, "interrupted while exporting"});
}

void JobOutputs::write_summary(JobReport& report) {
  if (!summary_) return;
  summary_->write(format_summary(options_, report));
  summary_->commit();
  report.written.push_back(summary_->path());
}

void JobOutputs::finish_partial(JobReport& report) {
  const std::optional<int> segment = report.solution ? choose_segment(*report.solution, {}) : std::nullopt;
  for (io::OutputFile* file : write_results(report, segment)) {
    file->commit_partial();
    if (!file->is_stream()) report.written.push_back(partial_path(file->path()));
  }
}

}  // namespace lktrack::pipeline
