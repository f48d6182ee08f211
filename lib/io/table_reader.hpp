#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lktrack::io {

/// Reads a table row by row, as spreadsheets and scripts save one: separated by commas, semicolons, tabs,
/// bars or spaces; with decimal commas, a byte-order mark, any line ending, quotes, empty rows, `#` comments
/// and lines above the header. Every failure is an InputError that names the file, line and column.
class TableReader {
 public:
  using Column = std::size_t;
  using Names = std::vector<std::string_view>;

  /// The header is the first line that has all the names of one of the `headers`, in any order, whatever
  /// their letter case, spaces, underscores or units in brackets. An empty list of names admits a table
  /// without a header, from the first line of numbers.
  TableReader(const std::filesystem::path& path, const std::vector<Names>& headers);

  /// The header as it is written, or nothing.
  const std::vector<std::string>& names() const { return names_; }
  std::size_t width() const { return width_; }
  std::optional<Column> find(std::string_view name) const;
  /// For a column that may be ignored: nothing, rather than an error, if there are two.
  std::optional<Column> find_sole(std::string_view name) const;
  Column column(std::string_view name) const;

  /// Moves to the next row. False at the end.
  bool next();
  /// For a table whose values may start with `#`. `is_row` sees each comment as the current row, and decides.
  void judge_comments(std::function<bool()> is_row) { is_row_ = std::move(is_row); }
  std::int64_t line_number() const { return line_number_; }

  std::string_view text(Column column) const;
  /// Whether the column exists and this row has a value in it.
  bool has(std::optional<Column> column) const { return column && !text(*column).empty(); }
  double number(Column column, double limit = 1e300);
  /// A whole number that is not negative. `7.0` counts, as scripts write it.
  std::int64_t count(Column column);

  [[noreturn]] void fail(Column column, std::string_view problem) const;
  [[noreturn]] void fail(std::string_view problem) const;

 private:
  bool read_line(std::string& line);
  bool is_header(const Names& required, char separator);
  bool is_row_of_numbers(char separator);

  std::string path_;
  std::ifstream file_;
  std::string line_;
  std::int64_t line_number_ = 0;
  char separator_ = ',';
  char decimal_mark_ = 0;  ///< The first one seen. A file that mixes two is ambiguous.
  bool row_waiting_ = false;
  std::function<bool()> is_row_;
  std::size_t width_ = 0;
  std::vector<std::string> names_;
  std::vector<std::string> fields_;
};

}  // namespace lktrack::io
