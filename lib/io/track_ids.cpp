#include "io/track_ids.hpp"

#include <fmt/format.h>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "io/table_reader.hpp"
#include "io/text.hpp"

namespace lktrack::io {

std::optional<std::vector<std::int64_t>> parse_track_ids(std::string_view text) {
  constexpr std::string_view separators = ",; \t\r\n";
  std::vector<std::int64_t> ids;
  for (std::size_t start = text.find_first_not_of(separators); start != std::string_view::npos;) {
    const std::size_t end = text.find_first_of(separators, start);
    const auto id = parse_whole<std::int64_t>(text.substr(start, end - start));
    if (!id || *id < 0) return std::nullopt;
    ids.push_back(*id);
    start = text.find_first_not_of(separators, end);
  }
  return ids;
}

std::vector<std::int64_t> read_track_ids(const std::filesystem::path& path) {
  constexpr std::size_t most_bytes = std::size_t{64} << 20;
  std::ifstream file = open_text_input(path);
  if (!std::filesystem::is_regular_file(path))
    throw InputError(fmt::format("{} is a pipe or a device; save the ids to a file", path.string()));
  if (std::filesystem::file_size(path) > most_bytes)
    throw InputError(fmt::format("{} is too large for a list of tracks; the limit is 64 MB", path.string()));
  std::string text(std::istreambuf_iterator<char>(file), {});
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (const auto plain = parse_track_ids(text)) return *plain;

  TableReader table(path, {{"track_id"}});
  const TableReader::Column column = table.column("track_id");
  std::vector<std::int64_t> ids;
  while (table.next()) ids.push_back(table.count(column));
  return ids;
}

}  // namespace lktrack::io
