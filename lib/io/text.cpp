#include "io/text.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <system_error>

#include "core/errors.hpp"

namespace lktrack::io {
namespace {

/// Apostrophes in front are passed over, so that adding one can always be undone.
bool starts_like_a_formula(std::string_view text) {
  const std::size_t start = text.find_first_not_of("' \t\r\n");
  return start != std::string_view::npos &&
         std::string_view("=+-@").find(text[start]) != std::string_view::npos;
}

}  // namespace

std::ifstream open_text_input(const std::filesystem::path& path) {
  std::ifstream file(path == "-" ? "/dev/stdin" : path, std::ios::binary);
  const int error = file ? EISDIR : errno;
  if (!file || std::filesystem::is_directory(path)) {
    throw InputError(
        fmt::format("cannot read {}: {}", path.string(), std::generic_category().message(error)));
  }
  return file;
}

std::string escape_markup(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (std::string_view("&<>\"'").find(c) != std::string_view::npos) {
      result += fmt::format("&#{};", static_cast<int>(c));
    } else {
      result += static_cast<unsigned char>(c) < ' ' ? ' ' : c;  // XML has no way to write control codes.
    }
  }
  // Nor U+FFFE and U+FFFF, which become the replacement character.
  for (const char* forbidden : {"\uFFFE", "\uFFFF"}) {
    for (std::size_t at = 0; (at = result.find(forbidden, at)) != std::string::npos;)
      result.replace(at, 3, "\uFFFD");
  }
  return result;
}

std::string csv_text(std::string_view text) {
  std::string value = starts_like_a_formula(text) ? "'" : "";
  for (const char c : text) value.append(c == '"' ? 2 : 1, c);
  const bool is_plain = value.find_first_of(",;\t|\"\r\n") == std::string::npos && !value.starts_with(' ') &&
                        !value.ends_with(' ');
  return is_plain ? value : '"' + value + '"';
}

std::string_view without_formula_guard(std::string_view text) {
  return text.starts_with('\'') && starts_like_a_formula(text) ? text.substr(1) : text;
}

}  // namespace lktrack::io
