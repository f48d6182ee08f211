#include <fmt/format.h>

#include <set>

#include "core/errors.hpp"
#include "io/result_reader.hpp"
#include "io/table_reader.hpp"
#include "io/track_rows.hpp"

namespace lktrack::io {

std::vector<SeedPoint> read_points(const std::filesystem::path& path) {
  TableReader table(path, {{"x", "y"}});
  const auto x = table.column("x"), y = table.column("y");
  const auto id = table.find("track_id"), frame = table.find("frame");
  const auto guess_x = table.find("guess_x"), guess_y = table.find("guess_y");
  const auto pixel = [&](TableReader::Column column) {
    return static_cast<float>(table.number(column, max_coordinate));
  };
  std::vector<SeedPoint> points;
  std::set<std::int64_t> ids;
  while (table.next()) {
    SeedPoint& point = points.emplace_back();
    point.x = pixel(x);
    point.y = pixel(y);
    if (table.has(frame)) point.frame = table.count(table.column("frame"));
    if (table.has(id)) {
      const TableReader::Column column = table.column("track_id");
      point.track_id = table.count(column);
      // Corners are numbered upwards from the largest id, and JSON readers hold 53 bits.
      if (*point.track_id > std::int64_t{1} << 52) table.fail(column, "is out of range");
      if (!ids.insert(*point.track_id).second) table.fail(column, "is used twice; give each point one row");
    }
    if (table.has(guess_x) || table.has(guess_y)) {
      point.guess = {pixel(table.column("guess_x")), pixel(table.column("guess_y"))};
    }
  }
  if (points.empty()) throw InputError(fmt::format("{} has a header but no points", path.string()));
  return points;
}

}  // namespace lktrack::io
