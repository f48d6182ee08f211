#include "pipeline/choice_outputs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/errors.hpp"
#include "io/followed_table.hpp"
#include "pipeline/overwrites.hpp"
#include "pipeline/stopwatch.hpp"
#include "pipeline/summary.hpp"

namespace lktrack::pipeline {

ChoiceOutputs::ChoiceOutputs(const JobOptions& options) : options_(options) {
  const options::OutputOptions& output = options.output;
  refuse_overwrites(options);
  if (!output.result.empty()) table_.emplace(output.result);
  if (!output.summary.empty()) summary_.emplace(output.summary);
  for (const exports::PinFile& pin : options.choice.pins)
    exporters_.push_back(exports::make_pin_exporter(pin));
  if (!output.exports.overlay.empty())
    exporters_.push_back(exports::make_choice_overlay(output.exports.overlay, options.choice.insert));
  if (!output.exports.report.empty())
    exporters_.push_back(exports::make_choice_report(output.exports.report));
}

void ChoiceOutputs::write_table(const exports::Choice& choice, const io::FollowedSpool& frames,
                                bool is_complete, JobReport& report) {
  if (!table_) return;
  const Stopwatch stopwatch(report.seconds.write);
  constexpr std::size_t piece_bytes = 1 << 20;
  const bool is_measured = options_.choice.is_measured();
  const exports::Measurer measurer(choice, frames);
  std::string text = choice.is_plane ? std::string(io::plane_header) : io::followed_header(is_measured);
  for (std::int64_t i = 0; i < frames.size(); ++i) {
    if (choice.is_plane) {
      io::append_plane_row(text, frames.at(i));
    } else {
      io::append_followed_rows(text, choice.queries, frames.at(i),
                               is_measured ? measurer.at(i) : std::vector<Measurement>());
    }
    if (text.size() < piece_bytes) continue;
    table_->write(text);
    text.clear();
  }
  table_->write(text);
  if (is_complete) {
    table_->commit();
    report.written.push_back(table_->path());
  } else {
    table_->commit_partial();
    if (!table_->is_stream()) report.written.push_back(partial_path(table_->path()));
  }
}

void ChoiceOutputs::write_exports(const exports::Choice& choice, const io::FollowedSpool& frames,
                                  video::Replay& clip, const JobHooks& hooks, JobReport& report) {
  if (exporters_.empty()) return;
  const Stopwatch stopwatch(report.seconds.exports);
  const exports::Measurer measurer(choice, frames);
  std::int64_t done = 0;
  const auto serve = [&](const FollowedFrame& frame, const video::ColourFrame* picture) {
    const std::vector<Measurement> measurements =
        frame.points.empty() ? std::vector<Measurement>() : measurer.at(done);
    for (const auto& exporter : exporters_)
      exporter->add(choice, {frame, measurements, picture, clip.mask()});
    hooks.progress({"exporting", ++done,
                    options_.only_picks() ? clip.info().declared_frames.value_or(0) : frames.size()});
  };
  if (std::ranges::any_of(exporters_, &exports::ChoiceExporter::looks_at_pictures)) {
    clip.visit(0, video::Replay::clip_end, [&](const video::ColourFrame& picture) {
      if (options_.only_picks()) {
        serve({picture.index, picture.time, {}}, &picture);
        ++report.frames;
        return !hooks.interrupted();
      }
      while (done < frames.size() && frames.at(done).index < picture.index) serve(frames.at(done), nullptr);
      // Concealing damage from another start may take other frames.
      if (done < frames.size() && frames.at(done).index == picture.index) serve(frames.at(done), &picture);
      return !hooks.interrupted();
    });
    if (done == 0)
      throw InputError(fmt::format("{} has changed since it was first read", options_.input.string()));
  }
  while (done < frames.size() && !hooks.interrupted()) serve(frames.at(done), nullptr);
  if (hooks.interrupted())
    return report.failures.push_back({Outcome::interrupted, "interrupted while exporting"});
  for (const auto& exporter : exporters_) {
    report.written.push_back(exporter->finish(choice));
    if (!exporter->damage().empty()) report.failures.push_back({Outcome::input, exporter->damage()});
  }
}

void ChoiceOutputs::write_summary(JobReport& report) {
  if (!summary_) return;
  summary_->write(format_summary(options_, report));
  summary_->commit();
  report.written.push_back(summary_->path());
}

}  // namespace lktrack::pipeline
