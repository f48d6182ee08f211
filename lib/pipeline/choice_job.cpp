// The jobs `follow` and `plane`: from what the user chose to the method's terms, and its results back.

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "core/errors.hpp"
#include "follow/follow.hpp"
#include "io/query_table.hpp"
#include "options/rules.hpp"
#include "pipeline/camera_setup.hpp"
#include "pipeline/choice_run.hpp"
#include "pipeline/job_run.hpp"
#include "planar/plane.hpp"

namespace lktrack::pipeline {
namespace {

/// Gives each key its frame, and holds it against the clip.
void settle_keys(ChoiceRun& run, Query& query) {
  const video::ClipInfo& clip = run.choice.clip;
  std::map<std::int64_t, QueryKey> by_frame;
  for (QueryKey key : query.keys) {
    const std::string place = fmt::format("{}, line {}", run.options.points.string(), key.line);
    const double x = key.pixel[0], y = key.pixel[1];
    if (x < -0.5 || y < -0.5 || x > clip.width - 0.5 || y > clip.height - 0.5) {
      throw InputError(fmt::format("{}: the point ({}, {}) is outside the picture of {}, which is {}x{}",
                                   place, x, y, run.options.input.string(), clip.width, clip.height));
    }
    const std::int64_t frame = key.frame.value_or(run.choice.frame);
    key.frame = frame;
    run.expect_frame(frame, place);
    const QueryKey& kept = by_frame.emplace(frame, key).first->second;
    if (norm(kept.pixel - key.pixel) > 0) {
      throw InputError(
          fmt::format("{}: line {} gives this point another place in frame {}; keep one of the two, or "
                      "give them different ids and names",
                      place, kept.line, frame));
    }
  }
  query.keys.clear();
  for (const auto& [frame, key] : by_frame) query.keys.push_back(key);
}

FollowedFrame as_followed(const follow::FollowedFrame& found) {
  FollowedFrame frame{found.index, found.time, {}};
  frame.points.reserve(found.points.size());
  for (const follow::Estimate& point : found.points)
    frame.points.push_back({{point.x, point.y}, point.confidence, point.visible});
  Mat3d frame_from_first;
  std::ranges::copy(found.frame_from_first, frame_from_first.values);
  frame.still_from_frame = invert_homography(frame_from_first);
  return frame;
}

FollowedFrame as_followed(const planar::PlaneFrame& found) {
  constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
  FollowedFrame frame{found.index, found.time, {}};
  for (const auto& [x, y] : found.corners)
    frame.points.push_back(
        {found.solved ? Vec2d{x, y} : Vec2d{unknown, unknown}, found.confidence, found.solved});
  return frame;
}

void follow_queries(ChoiceRun& run) {
  run.choice.queries = io::read_queries(run.options.points);
  run.report.tracks = std::ssize(run.choice.queries);
  if (run.report.tracks > tracking::tracker_limits::max_points) {
    throw InputError(fmt::format("{} has {} points, and the limit is {}", run.options.points.string(),
                                 run.report.tracks, tracking::tracker_limits::max_points));
  }
  std::vector<follow::Query> queries;
  std::int64_t earliest = video::Replay::clip_end, latest = 0;
  for (Query& query : run.choice.queries) {
    settle_keys(run, query);
    std::vector<follow::Key>& keys = queries.emplace_back().keys;
    for (const QueryKey& key : query.keys)
      keys.push_back(
          {key.frame.value_or(0), static_cast<float>(key.pixel[0]), static_cast<float>(key.pixel[1])});
    earliest = std::min(earliest, keys.front().frame);
    latest = std::max(latest, keys.back().frame);
  }
  follow::Result result;
  run.on_a_device([&](const ChoiceRun::Device& device) {
    result = follow::follow_points(
        queries, device, std::bind_front(&ChoiceRun::read, &run),
        [&](std::int64_t read) { return run.show_progress(read, latest - earliest + 1); });
  });
  for (const follow::FollowedFrame& frame : result.frames) run.add(as_followed(frame));
}

void follow_corners(ChoiceRun& run, const Quad& corners) {
  constexpr std::array names = {"top left", "top right", "bottom right", "bottom left"};
  planar::PlaneQuery query;
  query.frame = run.choice.frame;
  for (int i = 0; i < 4; ++i) {
    query.corners[i] = {corners[i][0], corners[i][1]};
    run.choice.queries.push_back({i, names[i], {{query.frame, corners[i]}}});
  }
  if (!run.options.camera.file.empty())
    query.camera = make_setup(run.options.camera, run.choice.clip, run.report.warnings).camera;
  if (!run.options.video.mask.empty()) query.mask = [&](std::int64_t) { return run.mask(); };
  query.progress = [&](std::int64_t read) { return run.show_progress(read); };
  std::vector<planar::PlaneFrame> frames;
  run.on_a_device([&](const ChoiceRun::Device& device) {
    try {
      frames = planar::track_plane(query, std::bind_front(&ChoiceRun::read, &run), device);
    } catch (const UsageError& error) {
      if (std::string_view(error.what()).starts_with("--")) throw;
      throw UsageError(fmt::format("--corners in {}: {}", run.options.input.string(), error.what()));
    }
  });
  for (const planar::PlaneFrame& frame : frames) run.add(as_followed(frame));
}

}  // namespace

JobReport run_choice_job(const JobOptions& options, const JobHooks& hooks) {
  JobReport report;
  report.kind = options.kind;
  report.only_picks = options.only_picks();
  try {
    options::validate(options);
    ChoiceRun run(options, hooks, report);
    if (options.choice.corners) follow_corners(run, *options.choice.corners);
    if (!options.points.empty()) follow_queries(run);
    run.conclude();
  } catch (...) {
    record_failure(report, hooks);
  }
  return report;
}

}  // namespace lktrack::pipeline
