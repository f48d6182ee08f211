#include "rows.hpp"

#include <cmath>
#include <span>

#include "api/result.hpp"
#include "core/text.hpp"
#include "export/chosen/measurer.hpp"

namespace lktrack::python {
namespace {

using Column = Table::Column;
using enum Table::Type;

Column word_column(const char* name, std::span<const std::string_view> words) {
  Column column{name, text, 1};
  for (const std::string_view word : words) column.length = std::max(column.length, word.size());
  return column;
}

Table pose_table(std::size_t rows) {
  return {{{"frame", integer},
           {"time"},
           {"segment", integer, 4},
           word_column("status", live_status_names),
           word_column("motion", motion_names),
           {"tx"},
           {"ty"},
           {"tz"},
           {"qx"},
           {"qy"},
           {"qz"},
           {"qw"},
           {"focal"},
           {"inliers", integer, 4},
           {"rmse"}},
          rows};
}

/// What the file leaves empty is not a number here, so that it cannot be taken for a pose.
void add_pose(Table& table, const FramePose& pose, LiveStatus status) {
  const bool is_solved = status == LiveStatus::solved;
  const auto known = [&](double value) { return is_solved ? value : std::nan(""); };
  const auto& [rotation, t] = pose.world_from_camera;
  const Quaterniond q = rotation.w < 0 ? -rotation : rotation;  // As in the files.
  table.add(pose.frame, pose.time, is_solved ? pose.segment : -1, name_of(live_status_names, status),
            is_solved ? name_of(motion_names, pose.motion) : "");
  for (const double value : {t[0], t[1], t[2], q.x, q.y, q.z, q.w, pose.focal}) table.add(known(value));
  table.add(is_solved ? pose.inliers : 0, known(pose.rmse));
}

}  // namespace

Table track_rows(const Result& result) {
  api::KeptTracks* kept = result.impl().tracks.get();
  if (kept == nullptr) throw Error(Status::usage, "the job did not keep its tracks");
  Table table({{"frame", integer},
               {"time"},
               {"track_id", integer},
               {"x", real, 4},
               {"y", real, 4},
               {"error", real, 4},
               word_column("end", track_end_names)},
              result.impl().report.observations);
  const std::lock_guard lock(kept->mutex);
  try {
    kept->spool.rewind();
    while (const std::optional<FrameTracks> frame = kept->spool.next()) {
      for (const Observation& seen : frame->observations) {
        table.add(frame->frame, frame->time, seen.track_id, seen.x, seen.y, seen.error,
                  name_of(track_end_names, seen.end));
      }
    }
  } catch (...) {
    throw api::current_error();
  }
  return table;
}

Table trajectory_rows(const Result& result) {
  const std::optional<Solution>& solution = result.impl().report.solution;
  if (!solution) return pose_table(0);
  Table table = pose_table(solution->frames.size());
  for (const FramePose& pose : solution->frames)
    add_pose(table, pose, pose.solved ? LiveStatus::solved : LiveStatus::lost);
  return table;
}

Table point_rows(const Result& result) {
  const std::vector<PointRow> points = result.points();
  Table table({{"track_id", integer}, {"segment", integer, 4}, {"x"}, {"y"}, {"z"}, {"rmse"}, {"parallax"}},
              points.size());
  for (const PointRow& point : points) {
    const auto [x, y, z] = point.position;
    table.add(point.track_ids.at(0), point.segment, x, y, z, point.rmse, point.parallax_deg);
  }
  return table;
}

Table live_row(const ProvisionalPose& pose) {
  Table table = pose_table(1);
  add_pose(table, pose.row, pose.status);
  return table;
}

Table followed_rows(const exports::Choice& choice, const io::FollowedSpool& frames, bool is_measured) {
  Column name{"name", text, 1};
  for (const Query& query : choice.queries) name.length = std::max(name.length, query.name.size());
  std::vector<Column> columns = {
      {"frame", integer},   {"time"},      {"track_id", integer}, name, {"x"}, {"y"},
      {"visible", flag, 1}, {"confidence"}};
  if (is_measured) columns.insert(columns.end(), {{"X"}, {"Y"}, {"vX"}, {"vY"}});
  Table table(std::move(columns), frames.size() * choice.queries.size());
  const exports::Measurer measurer(choice, frames);
  for (std::int64_t place = 0; place < frames.size(); ++place) {
    const FollowedFrame frame = frames.at(place);
    const std::vector<Measurement> measured = is_measured ? measurer.at(place) : std::vector<Measurement>();
    for (std::size_t i = 0; i < frame.points.size(); ++i) {
      const FollowedPoint& point = frame.points[i];
      table.add(frame.index, frame.time, choice.queries[i].track_id, "", point.pixel[0], point.pixel[1],
                point.visible, point.confidence);
      if (!is_measured) continue;
      const auto& [position, velocity] = measured[i];
      table.add(position[0], position[1], velocity[0], velocity[1]);
    }
  }
  return table;
}

Table plane_rows(const io::FollowedSpool& frames) {
  Table table({{"frame", integer},
               {"time"},
               {"status", text, 6},
               {"x0"},
               {"y0"},
               {"x1"},
               {"y1"},
               {"x2"},
               {"y2"},
               {"x3"},
               {"y3"},
               {"confidence"}},
              frames.size());
  for (std::int64_t place = 0; place < frames.size(); ++place) {
    const FollowedFrame frame = frames.at(place);
    table.add(frame.index, frame.time, frame.points[0].visible ? "solved" : "lost");
    for (const Vec2d& corner : frame.quad()) table.add(corner[0], corner[1]);
    table.add(frame.points[0].confidence);
  }
  return table;
}

}  // namespace lktrack::python
