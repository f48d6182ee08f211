#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "io/result_formats.hpp"
#include "io/track_rows.hpp"

namespace lktrack::io {
namespace {

/// A table marks a cut only on the tracks that it ends. The new shot starts with the next that has any.
void mark_cuts(std::vector<FrameTracks>& frames) {
  for (std::size_t i = 1; i < frames.size(); ++i)
    frames[i].cut = std::ranges::count(frames[i - 1].observations, TrackEnd::cut, &Observation::end) > 0;
}

/// Spreadsheets and scripts also write 0 and 1 as words.
bool is_visible(TableReader& table, TableReader::Column column) {
  const std::string word = lower_case(table.text(column));
  return word != "false" && (word == "true" || table.number(column) != 0);
}

}  // namespace

TrackTable read_track_table(TableReader& table, const std::filesystem::path& path, bool only_visible) {
  const auto frame = table.column("frame"), id = table.column("track_id");
  const auto x = table.column("x"), y = table.column("y");
  const auto time = table.find("time");
  const auto end = table.find_sole("end"), visible = only_visible ? table.find("visible") : std::nullopt;
  std::map<std::int64_t, FrameTracks> frames;
  FrameTracks* current = nullptr;
  while (table.next()) {
    if (visible && !is_visible(table, *visible)) continue;
    const std::int64_t number = table.count(frame);
    if (current == nullptr || current->frame != number) {
      if (number > max_frame_number) table.fail(frame, "is out of range");
      current = &frames[number];
      current->frame = number;
      if (time) current->time = table.number(*time, 1e12);
    }
    current->observations.push_back({table.count(id), static_cast<float>(table.number(x, max_coordinate)),
                                     static_cast<float>(table.number(y, max_coordinate))});
    if (end) current->observations.back().end = track_end_named(table.text(*end));
  }
  TrackTable result{{}, time.has_value(), std::nullopt};
  for (auto& [number, tracks] : frames) result.frames.push_back(std::move(tracks));
  put_in_order(result.frames, path);
  mark_cuts(result.frames);
  return result;
}

void put_in_order(std::vector<FrameTracks>& frames, const std::filesystem::path& path) {
  std::ranges::sort(frames, {}, &FrameTracks::frame);
  for (std::size_t i = 0; i < frames.size(); ++i) {
    FrameTracks& frame = frames[i];
    if (i > 0 && (frame.frame == frames[i - 1].frame || frame.time < frames[i - 1].time)) {
      throw InputError(fmt::format("{}: frame {} does not come after frame {} in time", path.string(),
                                   frame.frame, frames[i - 1].frame));
    }
    std::ranges::sort(frame.observations, {}, &Observation::track_id);
    const auto twin = std::ranges::adjacent_find(frame.observations, {}, &Observation::track_id);
    if (twin != frame.observations.end()) {
      throw InputError(fmt::format("{}: track {} is in frame {} twice; remove one of the rows", path.string(),
                                   twin->track_id, frame.frame));
    }
  }
}

}  // namespace lktrack::io
