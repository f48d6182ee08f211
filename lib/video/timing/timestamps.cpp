#include "video/timing/timestamps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>
#include <optional>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "io/calibration/plain_text.hpp"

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

/// Without a header, commas are decimal unless they follow a count of the rows.
bool has_decimal_commas(const std::vector<std::string_view>& lines) {
  std::size_t rows = 0;
  for (const std::string_view line : lines) {
    const std::size_t comma = decimal_comma(line);
    if (comma != std::string::npos && io::parse_number(line.substr(0, comma)) != static_cast<double>(rows++))
      return true;
  }
  return rows < 3;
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

/// The column of times in a table with a header, such as `filename,timestamp`.
struct TimeColumn {
  char separator = ',';
  std::size_t index = 0;

  /// The row from this column on.
  std::string_view of(std::string_view line) const {
    for (std::size_t i = 0; i < index; ++i) {
      const std::size_t end = line.find(separator);
      line = end == std::string_view::npos ? std::string_view() : line.substr(end + 1);
    }
    return line;
  }
};

std::optional<TimeColumn> find_time_column(std::string_view header) {
  const std::size_t first_separator = header.find_first_of(",;\t");
  if (header.starts_with('#') || first_separator == std::string_view::npos) return {};
  const std::string names = lower_case(header);
  for (std::size_t at = 0; (at = names.find("time", at)) != std::string::npos; ++at) {
    const std::size_t before = at == 0 ? std::string::npos : names.find_last_not_of(" \"", at - 1);
    const char separator = header[first_separator];
    if (before != std::string::npos && names[before] != separator) continue;
    const std::string_view earlier = header.substr(0, at);
    return TimeColumn{separator, static_cast<std::size_t>(std::ranges::count(earlier, separator))};
  }
  return {};
}

/// Collects the lines above the first time in `header`.
std::vector<TimeRow> parse_time_rows(std::string_view text, const std::string& name, std::string& header) {
  const std::vector<std::string_view> lines = io::split_lines(text);
  bool decimal_commas = has_decimal_commas(lines);
  std::optional<TimeColumn> column;
  std::vector<TimeRow> rows;
  int number = 0;
  for (const std::string_view line : lines) {
    ++number;
    const std::vector<std::string_view> words = io::split_words(line, " \t,;\"");
    if (words.empty()) continue;
    const std::string_view cells = column ? column->of(line) : line;
    const bool comment =
        words[0].starts_with('#') && (!column || line.find(column->separator) == std::string::npos);
    if (const std::optional<TimeRow> row = parse_time_row(std::string(cells), number, decimal_commas);
        row && !comment) {
      rows.push_back(*row);
    } else if (rows.empty() && !column && !is_digit(words[0][0])) {
      header += line;
      column = find_time_column(line);
      if (column) decimal_commas = column->separator != ',';
    } else if (!comment) {
      throw InputError(
          fmt::format("{}, line {}: expected a time in `{}`", name, number, io::printable(line)));
    }
  }
  if (rows.empty()) {
    throw InputError(fmt::format("{} has no times; begin each line with one, or name a column `time`", name));
  }
  return rows;
}

void check_order(const std::vector<TimeRow>& rows, const std::string& name) {
  std::size_t repeats = 0;
  for (std::size_t i = 1; i < rows.size(); ++i) {
    repeats += rows[i].value == rows[i - 1].value ? 1 : 0;
    if (rows[i].value < rows[i - 1].value) {
      throw InputError(
          fmt::format("{}, line {}: the time is earlier than the one before; list the frames in order", name,
                      rows[i].line));
    }
  }
  if (2 * repeats > rows.size()) {
    throw InputError(fmt::format(
        "{} repeats most of its times; write them with all their decimals and no thousands separators",
        name));
  }
}

}  // namespace

std::vector<double> parse_timestamps(std::string_view text, const std::string& name) {
  std::string header;
  std::vector<TimeRow> rows = parse_time_rows(text, name, header);
  skip_row_numbers(rows);
  check_order(rows, name);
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
