#include "video/timestamps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>
#include <optional>

#include "core/errors.hpp"
#include "io/calibration/plain_text.hpp"
#include "video/file_names.hpp"

namespace lktrack::video {
namespace {

struct TimeRow {
  int line = 0;
  double value = 0;
  bool whole = false;  ///< Written as digits alone, so the unit is open.
  std::optional<double> second_column;
};

/// KITTI's `2011-09-26` and `13:02:25.964389445`, as seconds since 1970.
std::optional<double> date_and_time(std::string_view date, std::string_view time) {
  const std::vector<std::string_view> day = io::split_words(date, "-"), clock = io::split_words(time, ":");
  if (day.size() != 3 || clock.size() != 3) return {};
  std::vector<double> parts;
  for (const std::string_view word : {day[0], day[1], day[2], clock[0], clock[1], clock[2]}) {
    const std::optional<double> part = io::parse_number(word);
    if (!part || *part < 0 || *part > (parts.empty() ? 9999 : 61)) return {};
    parts.push_back(*part);
  }
  const auto calendar =
      std::chrono::year(static_cast<int>(parts[0])) / static_cast<int>(parts[1]) / static_cast<int>(parts[2]);
  if (!calendar.ok()) return {};
  const auto days = static_cast<double>(std::chrono::sys_days(calendar).time_since_epoch().count());
  return ((days * 24 + parts[3]) * 60 + parts[4]) * 60 + parts[5];
}

/// The place of the comma if the first field is digits, a comma and digits, as a spreadsheet writes 1.5.
std::size_t decimal_comma(std::string_view line) {
  const std::size_t start = line.starts_with('"') ? 1 : 0, comma = end_of_digits(line, start);
  if (comma == start || comma == line.size() || line[comma] != ',') return std::string::npos;
  const std::size_t end = end_of_digits(line, comma + 1);
  const bool field_ends =
      end == line.size() || std::string_view("; \t\"eE").find(line[end]) != std::string::npos;
  return end > comma + 1 && field_ends ? comma : std::string::npos;
}

/// Whether commas are decimal. They separate columns if a header has them too, or if they follow a row count.
bool has_decimal_commas(const std::vector<std::string_view>& lines) {
  std::size_t rows = 0;
  bool counted = true;
  for (const std::string_view line : lines) {
    const std::size_t comma = decimal_comma(line);
    if (comma == std::string::npos) {
      const bool header = rows == 0 && !line.starts_with('#') && line.find(',') != std::string::npos;
      if (header && line.find_first_of("; \t") == std::string::npos) return false;
      continue;
    }
    counted &= io::parse_number(line.substr(0, comma)) == static_cast<double>(rows++);
  }
  return !counted || rows < 3;
}

std::optional<TimeRow> parse_time_row(std::string line, int number, bool decimal_commas) {
  if (const std::size_t comma = decimal_comma(line); decimal_commas && comma != std::string::npos)
    line[comma] = '.';
  const std::vector<std::string_view> words = io::split_words(line, " \t,;\"");
  if (words.empty()) return {};
  if (const auto dated = words.size() > 1 ? date_and_time(words[0], words[1]) : std::nullopt) {
    return TimeRow{number, *dated, false, {}};
  }
  const std::optional<double> value = io::parse_number(words[0]);
  if (!value || std::abs(*value) > 1e20) return {};
  return TimeRow{number, *value, end_of_digits(words[0], 0) == words[0].size(),
                 words.size() > 1 ? io::parse_number(words[1]) : std::nullopt};
}

/// Lists that count their rows first, as `00000 1465292.57 20.0`, have the time second.
void skip_row_numbers(std::vector<TimeRow>& rows) {
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (!rows[i].whole || !rows[i].second_column || rows[i].value != rows[0].value + static_cast<double>(i))
      return;
    if (i > 0 && !(rows[i].second_column > rows[i - 1].second_column)) return;
  }
  for (TimeRow& row : rows) {
    row.value = row.second_column.value_or(0);
    row.whole = row.value == std::floor(row.value);
  }
}

double units_a_second(const std::vector<TimeRow>& rows, std::string_view header, const std::string& name) {
  const double first = rows.front().value;
  const double step =
      (rows.back().value - first) / static_cast<double>(std::max<std::size_t>(rows.size() - 1, 1));
  // Counted from 1970, each unit has a range of its own.
  if (header.find("[ns]") != std::string_view::npos || first > 1e17) return 1e9;
  if (header.find("[us]") != std::string_view::npos) return 1e6;
  if (header.find("[ms]") != std::string_view::npos) return 1e3;
  if (header.find("[s]") != std::string_view::npos) return 1;
  if (step >= 2e6) return 1e9;
  if (first > 1e14) return 1e6;
  if (first > 1e11) return 1e3;
  if (step <= 2 || !std::ranges::all_of(rows, &TimeRow::whole)) return 1;
  throw InputError(
      fmt::format("{} has whole numbers about {:.0f} apart, and their unit is unclear; put `# [ms]`, `# "
                  "[us]`, `# [ns]` or "
                  "`# [s]` on its first line, or write seconds with a decimal point",
                  name, step));
}

}  // namespace

std::vector<double> parse_timestamps(std::string_view text, const std::string& name) {
  std::vector<TimeRow> rows;
  std::string header;
  int number = 0;
  const std::vector<std::string_view> lines = io::split_lines(text);
  const bool decimal_commas = has_decimal_commas(lines);
  for (const std::string_view line : lines) {
    ++number;
    if (const std::optional<TimeRow> row = parse_time_row(std::string(line), number, decimal_commas)) {
      rows.push_back(*row);
      continue;
    }
    const std::vector<std::string_view> words = io::split_words(line, " \t,;\"");
    if (words.empty()) continue;
    if (rows.empty() && !is_digit(words[0][0])) {
      header += line;
    } else if (!words[0].starts_with('#')) {
      throw InputError(fmt::format("{}, line {}: `{}` is not a time", name, number, io::printable(words[0])));
    }
  }
  if (rows.empty())
    throw InputError(fmt::format("{} has no times; each line should begin with a frame's time", name));
  skip_row_numbers(rows);
  for (std::size_t i = 1; i < rows.size(); ++i) {
    if (rows[i].value < rows[i - 1].value) {
      throw InputError(
          fmt::format("{}, line {}: the time is earlier than the one before; list the frames in order", name,
                      rows[i].line));
    }
  }
  const double divisor = units_a_second(rows, header, name);
  std::vector<double> times;
  times.reserve(rows.size());
  for (const TimeRow& row : rows) times.push_back(row.value / divisor);
  return times;
}

std::vector<double> read_timestamps(const std::filesystem::path& file) {
  return parse_timestamps(io::read_plain_text(file, 256 << 20), file.string());
}

}  // namespace lktrack::video
