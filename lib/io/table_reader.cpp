#include "io/table_reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "io/text.hpp"

namespace lktrack::io {
namespace {

constexpr std::size_t longest_table_row = 1 << 20;
constexpr int most_lines_above_table = 1000;

/// A spreadsheet writes its errors as #DIV/0!, #N/A or ####. A row that starts with one is no comment.
bool is_comment(std::string_view line, char separator) {
  if (!line.starts_with('#')) return false;
  const std::size_t end = line.find_first_not_of("#/!?0ABCDEFGHIJKLMNOPQRSTUVWXYZ");
  return separator == ' ' || end < 2 || end == std::string_view::npos || line[end] != separator;
}

std::string_view without_padding(std::string_view text) {
  constexpr std::string_view no_break_space = "\xC2\xA0";
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    if (text.starts_with(' ') || text.starts_with('\t')) text.remove_prefix(1);
    if (text.ends_with(' ') || text.ends_with('\t')) text.remove_suffix(1);
    if (text.starts_with(no_break_space)) text.remove_prefix(no_break_space.size());
    if (text.ends_with(no_break_space)) text.remove_suffix(no_break_space.size());
  }
  return text;
}

/// Appends the quoted text that starts `line`, and removes it. False if the quote stays open.
bool take_quoted(std::string_view& line, std::string& field) {
  while (line.starts_with('"')) {
    const std::size_t close = line.find('"', 1);
    if (close == std::string_view::npos) return false;
    field += line.substr(1, close - 1);
    line.remove_prefix(close + 1);
    if (line.starts_with('"')) field += '"';
  }
  return true;
}

/// The separator ' ' stands for any run of blanks. False if a quote stays open.
bool split_row(std::string_view line, char separator, std::vector<std::string>& fields) {
  fields.clear();
  if (separator == ' ') line = without_padding(line);
  while (true) {
    while (line.starts_with(' ') || (separator == ' ' && line.starts_with('\t'))) line.remove_prefix(1);
    std::string& field = fields.emplace_back();
    if (!take_quoted(line, field)) return false;
    const std::size_t end = separator == ' ' ? line.find_first_of(" \t") : line.find(separator);
    field += without_padding(line.substr(0, end));
    if (end == std::string_view::npos) return true;
    line.remove_prefix(end + 1);
  }
}

/// What is compared of a name: "Track ID" and "# track_id" both give "trackid", and "x (px)" gives "x".
std::string column_key(std::string_view name) {
  std::string key = lower_case(without_padding(name.substr(0, name.find_first_of("(["))));
  std::erase_if(key, [](char c) { return std::string_view("# _-\n").find(c) != std::string_view::npos; });
  return key;
}

std::optional<double> parse_decimal(std::string_view text) {
  if (const std::optional<double> plain = parse_whole<double>(text)) return plain;
  std::string copy(without_padding(text));
  std::ranges::replace(copy, ',', '.');
  if (copy.starts_with("−")) copy.replace(0, std::string_view("−").size(), "-");
  return parse_whole<double>(copy);
}

}  // namespace

TableReader::TableReader(const std::filesystem::path& path, const std::vector<Names>& headers)
    : path_(path.string()), file_(open_text_input(path)) {
  while (line_number_ < most_lines_above_table && read_line(line_)) {
    for (const char separator : {';', '\t', '|', ',', ' '}) {
      if (!split_row(line_, separator, fields_)) continue;
      separator_ = separator;
      for (const Names& required : headers) {
        if (required.empty() ? is_row_of_numbers(separator) : is_header(required, separator)) return;
      }
    }
  }
  if (line_number_ == 0) throw InputError(fmt::format("{} is empty", path_));
  std::vector<std::string> wanted;
  wanted.reserve(headers.size());
  for (const Names& required : headers) {
    wanted.push_back(required.empty() ? "rows of numbers"
                                      : fmt::format("header line with {}", fmt::join(required, ",")));
  }
  throw InputError(fmt::format("{} has no {}", path_, fmt::join(wanted, ", and no ")));
}

bool TableReader::read_line(std::string& line) {
  constexpr int end = std::char_traits<char>::eof();
  std::streambuf& bytes = *file_.rdbuf();
  line.clear();
  if (bytes.sgetc() == end) return false;
  ++line_number_;
  for (int c = bytes.sbumpc(); c != end && c != '\n'; c = bytes.sbumpc()) {
    if (c == '\r') {
      if (bytes.sgetc() == '\n') bytes.sbumpc();
      break;
    }
    if (c == 0) fail("this is not UTF-8 text; save it as \"CSV UTF-8\"");
    if (line.size() == longest_table_row) fail("the line is longer than 1 MB, so this is not a table");
    line += static_cast<char>(c);
  }
  if (line.starts_with("\xEF\xBB\xBF")) line.erase(0, 3);
  return true;
}

bool TableReader::is_header(const Names& required, char separator) {
  const auto is_present = [&](std::string_view name) {
    return std::ranges::count(fields_, column_key(name), column_key) > 0;
  };
  if (!std::ranges::all_of(required, is_present)) return false;
  if (separator == ' ') {
    // Words set apart by spaces may be a title, such as "x and y of the corners". A header has numbers below.
    const int below = file_.rdbuf()->sgetc();
    if (below != ' ' && below != '-' && (below < '0' || below > '9')) return false;
    if (fields_[0] == "#") fields_.erase(fields_.begin());
  }
  names_ = fields_;
  width_ = names_.size();
  return true;
}

bool TableReader::is_row_of_numbers(char separator) {
  width_ = fields_.size();
  while (width_ > 0 && fields_[width_ - 1].empty()) --width_;
  const std::size_t numbers = std::ranges::count_if(
      fields_, [](const std::string& field) { return parse_decimal(field).has_value(); });
  // The last separator settles for most, so that a bad value in the first row is reported, not skipped.
  row_waiting_ = numbers > 3 && (separator == ' ' ? 2 * numbers > width_ : numbers == width_);
  return row_waiting_;
}

std::optional<TableReader::Column> TableReader::find(std::string_view name) const {
  const std::string key = column_key(name);
  const auto matches = std::ranges::count(names_, key, column_key);
  if (matches > 1) throw InputError(fmt::format("{} has two columns named {}; rename one", path_, name));
  if (matches == 0) return std::nullopt;
  return std::ranges::find(names_, key, column_key) - names_.begin();
}

std::optional<TableReader::Column> TableReader::find_sole(std::string_view name) const {
  return std::ranges::count(names_, column_key(name), column_key) == 1 ? find(name) : std::nullopt;
}

TableReader::Column TableReader::column(std::string_view name) const {
  if (const std::optional<Column> found = find(name)) return *found;
  throw InputError(fmt::format("{} has no column named {}", path_, name));
}

bool TableReader::next() {
  if (std::exchange(row_waiting_, false)) return true;
  while (read_line(line_)) {
    if (line_ == "\x1A") continue;
    if (is_comment(line_, separator_) && !(is_row_ && split_row(line_, separator_, fields_) && is_row_()))
      continue;
    const std::int64_t first_line = line_number_;
    for (std::string more; !split_row(line_, separator_, fields_); line_ += '\n' + more) {
      if (line_number_ - first_line < 100 && read_line(more)) continue;
      line_number_ = first_line;
      fail("a quote is never closed");
    }
    std::size_t used = fields_.size();
    while (used > 0 && fields_[used - 1].empty()) --used;
    if (used == 0 || fields_ == names_) continue;  // Joined files repeat their header.
    if (used > width_) {
      fail(fmt::format("{} values in a table of {} columns{}", used, width_,
                       separator_ == ',' ? "; with decimal commas, separate the columns by semicolons" : ""));
    }
    return true;
  }
  return false;
}

std::string_view TableReader::text(Column column) const {
  return column < fields_.size() ? std::string_view(fields_[column]) : std::string_view();
}

double TableReader::number(Column column, double limit) {
  const std::string_view field = text(column);
  const std::optional<double> value = parse_decimal(field);
  if (!value) fail(column, field.empty() ? "is missing" : "is not a plain finite number");
  if (std::abs(*value) > limit) fail(column, "is out of range");
  const auto mark = std::ranges::find_if(field, [](char c) { return c == '.' || c == ','; });
  const bool may_be_grouped = mark != field.end() && field.find_first_of("eE") == std::string_view::npos;
  if (may_be_grouped && std::exchange(decimal_mark_, *mark) == (*mark == '.' ? ',' : '.')) {
    fail(column, "is ambiguous: the file has both decimal points and commas; remove thousands separators");
  }
  return *value;
}

std::int64_t TableReader::count(Column column) {
  std::optional<std::int64_t> value = parse_whole<std::int64_t>(text(column));
  if (!value) {
    const double real = number(column, 0x1p53);
    if (real != std::floor(real)) fail(column, "is not a whole number");
    value = static_cast<std::int64_t>(real);
  }
  if (*value < 0) fail(column, "is negative");
  return *value;
}

void TableReader::fail(Column column, std::string_view problem) const {
  const std::string name = column < names_.size() ? " (" + names_[column] + ")" : "";
  const std::string value = text(column).empty() ? "the value" : fmt::format("'{:.60}'", text(column));
  throw InputError(
      fmt::format("{}, line {}, column {}{}: {} {}", path_, line_number_, column + 1, name, value, problem));
}

void TableReader::fail(std::string_view problem) const {
  throw InputError(fmt::format("{}, line {}: {}", path_, line_number_, problem));
}

}  // namespace lktrack::io
