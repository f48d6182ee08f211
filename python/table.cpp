#include "table.hpp"

#include <nanobind/ndarray.h>

#include <memory>

namespace lktrack::python {

Table::Table(std::vector<Column> columns, std::size_t expected_rows) : columns_(std::move(columns)) {
  const auto align = [&](std::size_t step) { row_bytes_ = (row_bytes_ + step - 1) / step * step; };
  for (Column& column : columns_) {
    const bool is_text = column.type == Type::text;
    align(is_text ? sizeof(char32_t) : column.length);
    column.offset = row_bytes_;
    row_bytes_ += column.length * (is_text ? sizeof(char32_t) : 1);
  }
  align(sizeof(double));
  bytes_.reserve(row_bytes_ * std::max<std::size_t>(expected_rows, 1));
}

void Table::put(std::string_view text) {
  std::uint8_t* cell = next_cell(Type::text, text.size());
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char32_t letter = static_cast<unsigned char>(text[i]);
    std::memcpy(cell + i * sizeof letter, &letter, sizeof letter);
  }
}

std::uint8_t* Table::next_cell(Type type, std::size_t length) {
  const Column& column = columns_[next_column_];
  if (type != column.type || (type == Type::text ? length > column.length : length != column.length))
    throw std::logic_error(std::string("a value does not fit the column ") + column.name);
  if (next_column_ == 0) bytes_.resize(bytes_.size() + row_bytes_);
  if (++next_column_ == columns_.size()) next_column_ = 0;
  return &bytes_[bytes_.size() - row_bytes_ + column.offset];
}

nb::object Table::release() && {
  nb::list names, formats, offsets;
  for (const Column& column : columns_) {
    names.append(column.name);
    formats.append((static_cast<char>(column.type) + std::to_string(column.length)).c_str());
    offsets.append(column.offset);
  }
  nb::dict layout;
  layout["names"] = names;
  layout["formats"] = formats;
  layout["offsets"] = offsets;
  layout["itemsize"] = row_bytes_;
  layout["aligned"] = true;

  using Bytes = std::vector<std::uint8_t>;
  auto kept = std::make_unique<Bytes>(std::move(bytes_));
  const nb::capsule owner(kept.get(), [](void* held) noexcept { delete static_cast<Bytes*>(held); });
  Bytes& bytes = *kept.release();
  const nb::object buffer =
      nb::cast(nb::ndarray<nb::numpy, std::uint8_t>(bytes.data(), {bytes.size()}, owner));
  return nb::module_::import_("numpy").attr("ndarray")(bytes.size() / row_bytes_, layout, buffer);
}

}  // namespace lktrack::python
