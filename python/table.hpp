#pragma once

#include <cstring>

#include "bindings.hpp"

namespace lktrack::python {

/// Rows in the layout of a structured numpy array, which then takes their memory. Only release() needs the
/// GIL.
class Table {
 public:
  /// numpy's letters.
  enum class Type : char { integer = 'i', real = 'f', flag = 'b', text = 'U' };

  struct Column {
    const char* name;
    Type type = Type::real;
    std::size_t length = 8;  ///< In bytes, or for text in characters.
    std::size_t offset = 0;
  };

  Table(std::vector<Column> columns, std::size_t expected_rows);

  /// Fills the next cells, row after row. Text must be ASCII.
  template <class... Values>
  void add(const Values&... values) {
    (put(values), ...);
  }

  nb::object release() &&;

 private:
  template <class Number>
  requires std::is_arithmetic_v<Number>
  void put(Number value) {
    constexpr Type type = std::is_same_v<Number, bool> ? Type::flag
                          : std::is_integral_v<Number> ? Type::integer
                                                       : Type::real;
    std::memcpy(next_cell(type, sizeof value), &value, sizeof value);
  }
  void put(std::string_view text);
  /// Throws std::logic_error unless the next column takes such a value.
  std::uint8_t* next_cell(Type type, std::size_t length);

  std::vector<Column> columns_;
  std::size_t row_bytes_ = 0;
  std::size_t next_column_ = 0;
  std::vector<std::uint8_t> bytes_;
};

}  // namespace lktrack::python
