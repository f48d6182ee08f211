#include "io/query_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/errors.hpp"
#include "io/result_reader.hpp"
#include "io/table_reader.hpp"
#include "io/text.hpp"
#include "io/track_rows.hpp"

namespace lktrack::io {
namespace {

struct QueryRow {
  std::optional<std::int64_t> id;
  std::string name;
  QueryKey key;
};

std::vector<QueryRow> read_query_rows(const std::filesystem::path& path) {
  TableReader table(path, {{"x", "y"}});
  const auto x = table.column("x"), y = table.column("y");
  const auto frame = table.find("frame"), name = table.find("name");
  const auto id = table.find("track_id") ? table.find("track_id") : table.find("id");
  // Passing over the times would put every point in the first frame.
  if (!frame && (table.find("time") || table.find("t"))) {
    throw InputError(
        fmt::format("{} gives times but no frames; add a frame column, or remove the times", path.string()));
  }
  // A name such as "#1" may open a row, which its two numbers tell from a comment.
  if (name == 0) {
    table.judge_comments([&] {
      const auto is_number = [&](TableReader::Column column) {
        return table.has(column) &&
               table.text(column).find_first_not_of("0123456789.,+-") == std::string::npos;
      };
      return !table.text(0).starts_with("# ") && is_number(x) && is_number(y);
    });
  }
  const auto count_up_to = [&](TableReader::Column column, std::int64_t most) {
    const std::int64_t value = table.count(column);
    if (value > most) table.fail(column, "is out of range");
    return value;
  };
  std::vector<QueryRow> rows;
  while (table.next()) {
    QueryRow& row = rows.emplace_back();
    row.key.pixel = {table.number(x, max_coordinate), table.number(y, max_coordinate)};
    row.key.line = table.line_number();
    if (frame && table.has(frame)) row.key.frame = count_up_to(*frame, max_frame_number);
    if (id && table.has(id)) row.id = count_up_to(*id, std::int64_t{1} << 52);  // JSON readers hold 53 bits.
    if (name) row.name = without_formula_guard(table.text(*name));
  }
  if (rows.empty()) throw InputError(fmt::format("{} has a header but no points", path.string()));
  return rows;
}

}  // namespace

std::vector<Query> read_queries(const std::filesystem::path& path) {
  const std::vector<QueryRow> rows = read_query_rows(path);
  std::map<std::int64_t, Query> by_id;
  std::map<std::string, std::int64_t> id_of_name;
  // The given ids come first, so that a row with only a name finds its point wherever that stands.
  for (const QueryRow& row : rows) {
    if (!row.id) continue;
    Query& query = by_id[*row.id];
    if (row.name.empty()) continue;
    const std::int64_t owner = id_of_name.emplace(row.name, *row.id).first->second;
    if (owner != *row.id) {
      throw InputError(
          fmt::format("{}, line {}: '{:.60}' names both track_id {} and {}; a point has one of each",
                      path.string(), row.key.line, row.name, owner, *row.id));
    }
    if (!query.name.empty() && query.name != row.name) {
      throw InputError(
          fmt::format("{}, line {}: track_id {} is named both '{:.60}' and '{:.60}'; a point has one name",
                      path.string(), row.key.line, *row.id, query.name, row.name));
    }
    query.name = row.name;
  }
  std::int64_t free_id = 0;
  for (const QueryRow& row : rows) {
    while (by_id.contains(free_id)) ++free_id;
    const std::int64_t id = row.id             ? *row.id
                            : row.name.empty() ? free_id
                                               : id_of_name.emplace(row.name, free_id).first->second;
    Query& query = by_id[id];
    query.track_id = id;
    if (!row.name.empty()) query.name = row.name;
    query.keys.push_back(row.key);
  }
  std::vector<Query> queries;
  queries.reserve(by_id.size());
  for (auto& [id, query] : by_id) queries.push_back(std::move(query));
  return queries;
}

}  // namespace lktrack::io
