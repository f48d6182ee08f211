#include <algorithm>
#include <cmath>

#include "io/query_table.hpp"
#include "io/result_reader.hpp"
#include "io/track_ids.hpp"
#include "parsers.hpp"
#include "saved_as.hpp"

namespace lktrack::fuzz {
namespace {

void check_result(const io::ResultFile& result) {
  expect(result.tracks || result.trajectory, "a result is not empty");
  for (const FrameTracks& frame : result.tracks.value_or(io::TrackTable{}).frames) {
    for (const Observation& one : frame.observations)
      expect(std::isfinite(one.x + one.y), "tracks are finite");
    expect(std::ranges::adjacent_find(frame.observations, std::greater_equal(), &Observation::track_id) ==
               frame.observations.end(),
           "a frame's ids are in order");
  }
  for (const FramePose& pose : result.trajectory.value_or(io::Trajectory{}).frames) {
    expect(std::isfinite(pose.time + squared_norm(pose.world_from_camera * Vec3d{1, 1, 1})),
           "poses are finite");
  }
}

void as_table(std::string_view bytes) {
  check_result(io::read_result(saved_as("input.csv", bytes)));
}

void as_json(std::string_view bytes) {
  check_result(io::read_result(saved_as("input.json", bytes)));
}

void as_points(std::string_view bytes) {
  for (const SeedPoint& point : io::read_points(saved_as("points.csv", bytes))) {
    expect(std::isfinite(point.x + point.y), "points are finite");
  }
}

void as_queries(std::string_view bytes) {
  for (const Query& query : io::read_queries(saved_as("queries.csv", bytes))) {
    expect(!query.keys.empty(), "a query has a key");
    for (const QueryKey& key : query.keys) expect(std::isfinite(norm(key.pixel)), "keys are finite");
  }
}

void as_repairs(std::string_view bytes) {
  const std::filesystem::path file = saved_as("repairs.csv", bytes);
  for (const std::int64_t id : io::read_track_ids(file)) expect(id >= 0, "ids are not negative");
  check_result({io::read_visible_tracks(file), std::nullopt});
}

}  // namespace

int parse_as_tables(std::string_view bytes) {
  return accepts(as_table, bytes) + accepts(as_json, bytes) + accepts(as_points, bytes) +
         accepts(as_queries, bytes) + accepts(as_repairs, bytes);
}

}  // namespace lktrack::fuzz
