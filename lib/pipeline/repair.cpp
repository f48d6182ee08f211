#include "pipeline/repair.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "core/errors.hpp"
#include "io/result_reader.hpp"
#include "io/track_ids.hpp"

namespace lktrack::pipeline {
namespace {

std::set<std::int64_t> ids_in(const std::vector<FrameTracks>& frames) {
  std::set<std::int64_t> ids;
  for (const FrameTracks& frame : frames) {
    for (const Observation& seen : frame.observations) ids.insert(seen.track_id);
  }
  return ids;
}

std::string list_of_tracks(const std::vector<std::int64_t>& ids) {
  constexpr std::size_t most_listed = 8;
  const std::string more =
      ids.size() > most_listed ? fmt::format(" and {} more", ids.size() - most_listed) : "";
  return fmt::format("track{} {}{}", ids.size() == 1 ? "" : "s",
                     fmt::join(std::span(ids).first(std::min(ids.size(), most_listed)), ", "), more);
}

/// 0 if no id is taken. Otherwise a power of ten, so that the user can still read their own ids.
std::int64_t offset_past(const std::set<std::int64_t>& taken, const std::set<std::int64_t>& added,
                         const std::filesystem::path& file) {
  if (std::ranges::none_of(added, [&](std::int64_t id) { return taken.contains(id); })) return 0;
  const std::int64_t largest = std::max(*taken.rbegin(), *added.rbegin());
  if (largest >= 1'000'000'000'000'000)
    throw InputError(
        fmt::format("{} uses ids that other tracks have; give its tracks ids of their own", file.string()));
  std::int64_t offset = 1'000'000;
  while (offset <= largest) offset *= 10;
  return offset;
}

}  // namespace

Repair::Repair(const options::RepairOptions& options)
    : dropped(options.dropped_list.empty() ? options.dropped : io::read_track_ids(options.dropped_list)),
      drop_above(options.drop_above) {
  std::ranges::sort(dropped);
  dropped.erase(std::ranges::unique(dropped).begin(), dropped.end());
}

std::vector<std::int64_t> add_trusted_tracks(const std::filesystem::path& file,
                                             std::vector<FrameTracks>& frames,
                                             std::vector<std::string>& warnings) {
  const std::vector<FrameTracks> added = io::read_visible_tracks(file).frames;
  if (added.empty()) throw InputError(fmt::format("{} has no visible point", file.string()));
  const std::set<std::int64_t> own_ids = ids_in(added);
  const std::int64_t offset = offset_past(ids_in(frames), own_ids, file);
  if (offset > 0) {
    warnings.push_back(fmt::format(
        "{} uses ids that other tracks have, so {} is added to each: its track {} is track {} here",
        file.string(), offset, *own_ids.begin(), *own_ids.begin() + offset));
  }
  std::size_t unmatched = 0;
  for (const FrameTracks& more : added) {
    const auto frame = std::ranges::lower_bound(frames, more.frame, {}, &FrameTracks::frame);
    if (frame == frames.end() || frame->frame != more.frame) {
      ++unmatched;
      continue;
    }
    for (const Observation& seen : more.observations)
      frame->observations.push_back({seen.track_id + offset, seen.x, seen.y});
    std::ranges::sort(frame->observations, {}, &Observation::track_id);
  }
  if (unmatched == added.size())
    throw InputError(
        fmt::format("{} shares no frame with the other tracks; check --first-frame", file.string()));
  if (unmatched > 0)
    warnings.push_back(fmt::format("{} frames of {} lie outside those of the other tracks, and are not used",
                                   unmatched, file.string()));
  std::vector<std::int64_t> ids(own_ids.begin(), own_ids.end());
  for (std::int64_t& id : ids) id += offset;
  return ids;
}

RepairedOdometry::RepairedOdometry(Repair repair, const CameraSetup& setup,
                                   std::shared_ptr<solver::Solver> solver, slam::Log log)
    : repair_(std::move(repair)), setup_(setup), solver_(std::move(solver)), log_(std::move(log)) {
  setup_.measures_tracks |= repair_.drop_above || !repair_.trusted.empty();
  if (repair_.drop_above) spool_.emplace();
  start();
}

void RepairedOdometry::start() {
  slam::Options options;
  options.mapping.trusted_tracks = repair_.trusted;
  odometry_.emplace(setup_, solver_, log_, options);
  left_out_.clear();
}

void RepairedOdometry::add(const FrameTracks& frame) {
  if (spool_) spool_->add(frame, true);
  feed(frame);
}

void RepairedOdometry::feed(const FrameTracks& frame) {
  if (repair_.dropped.empty()) return odometry_->add(frame);
  FrameTracks kept = frame;  // The odometry passes over the descriptors of tracks that it has not seen.
  std::erase_if(kept.observations, [&](const Observation& seen) {
    if (!std::ranges::binary_search(repair_.dropped, seen.track_id)) return false;
    TrackResidual& row =
        left_out_.try_emplace(seen.track_id, TrackResidual{seen.track_id, 0, frame.frame}).first->second;
    row.last_frame = frame.frame;
    ++row.observations;
    return true;
  });
  odometry_->add(kept);
}

Solution RepairedOdometry::finish(const Telemetry* telemetry) {
  Solution solution = odometry_->finish(telemetry);
  if (repair_.drop_above) drop_worst(solution, *repair_.drop_above, telemetry);
  warn_of_idle_ids(solution);
  warn_of_trusted_misfits(solution);
  if (!setup_.measures_tracks || left_out_.empty()) return solution;
  for (const auto& [id, row] : left_out_) solution.residuals.push_back(row);
  std::ranges::sort(solution.residuals, {}, &TrackResidual::track_id);
  return solution;
}

void RepairedOdometry::drop_worst(Solution& solution, double limit, const Telemetry* telemetry) {
  const std::size_t named = repair_.dropped.size(), measured = solution.residuals.size();
  for (const TrackResidual& row : solution.residuals) {
    if (row.role != TrackRole::unused && row.rmse > limit &&
        !std::ranges::binary_search(repair_.trusted, row.track_id))
      repair_.dropped.push_back(row.track_id);
  }
  const std::size_t worst = repair_.dropped.size() - named;
  if (worst == 0) return;
  std::ranges::sort(repair_.dropped);
  start();
  while (const std::optional<FrameTracks> frame = spool_->next()) feed(*frame);
  solution = odometry_->finish(telemetry);
  solution.warnings.push_back(
      fmt::format("--drop-above {:g} left out {} of {} tracks", limit, worst, measured));
}

void RepairedOdometry::warn_of_idle_ids(Solution& solution) const {
  std::vector<std::int64_t> idle = repair_.dropped;
  std::erase_if(idle, [&](std::int64_t id) { return left_out_.contains(id); });
  if (idle.empty()) return;
  solution.warnings.push_back(
      fmt::format("--drop-tracks names {}, which this job does not have; ids hold only for the tracks that "
                  "they came from",
                  list_of_tracks(idle)));
}

void RepairedOdometry::warn_of_trusted_misfits(Solution& solution) const {
  const double limit = 2 * scene::pixel_unit(setup_.camera);
  std::vector<std::int64_t> misfits;
  for (const TrackResidual& row : solution.residuals) {
    if (row.rmse > limit && std::ranges::binary_search(repair_.trusted, row.track_id))
      misfits.push_back(row.track_id);
  }
  if (misfits.empty()) return;
  solution.warnings.push_back(
      fmt::format("the solve misses the added {} by over {:.1f} px; check that each stays on one point that "
                  "does not move",
                  list_of_tracks(misfits), limit));
}

}  // namespace lktrack::pipeline
