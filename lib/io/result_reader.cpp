#include <fmt/format.h>

#include <algorithm>

#include "core/errors.hpp"
#include "core/file_names.hpp"
#include "io/result_formats.hpp"

namespace lktrack::io {
namespace {

TableReader::Names track_columns() {
  return {"frame", "track_id", "x", "y"};
}

}  // namespace

ResultFile read_result(const std::filesystem::path& path) {
  if (extension_of(path) == ".json") return read_result_json(path);
  TableReader table(path, {track_columns(), {"tx", "ty", "tz", "qx", "qy", "qz", "qw"}, {}});
  if (table.find("track_id")) return {read_track_table(table, path), std::nullopt};
  Trajectory trajectory = read_trajectory_table(table);
  if (trajectory.frames.empty()) throw InputError(fmt::format("{} has no poses", path.string()));
  return {std::nullopt, std::move(trajectory)};
}

TrackTable read_tracks(const std::filesystem::path& path) {
  if (extension_of(path) != ".json") {
    TableReader table(path, {track_columns()});
    return read_track_table(table, path);
  }
  ResultFile result = read_result_json(path);
  if (!result.tracks) throw InputError(fmt::format("{} holds a trajectory but no tracks", path.string()));
  return std::move(*result.tracks);
}

TrackTable read_visible_tracks(const std::filesystem::path& path) {
  TableReader table(path, {track_columns()});
  return read_track_table(table, path, true);
}

}  // namespace lktrack::io
