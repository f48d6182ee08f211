#pragma once

// Small pieces that every format needs. None depends on the locale.

#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace lktrack::io {

/// Carried by every JSON document. It grows when a field changes its meaning or goes away.
inline constexpr int format_version = 1;

inline std::string to_lower_ascii(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return result;
}

inline std::string extension_of(const std::filesystem::path& path) {
  return to_lower_ascii(path.extension().string());
}

/// The whole of `text` as a finite number.
template <class Number>
std::optional<Number> parse_whole(std::string_view text) {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

/// The enumerator whose name is `text`, given the names in the enumeration's order.
template <class Enum>
std::optional<Enum> from_name(std::span<const std::string_view> names, std::string_view text) {
  const auto found = std::find(names.begin(), names.end(), text);
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

template <class Enum>
std::string_view name_of(std::span<const std::string_view> names, Enum value) {
  return names[static_cast<std::size_t>(value)];
}

/// Opens a file to read, or throws an InputError that says why not. `-` is standard input.
std::ifstream open_text_input(const std::filesystem::path& path);

/// Text as XML or HTML content, or as a quoted attribute.
std::string escape_markup(std::string_view text);

}  // namespace lktrack::io
