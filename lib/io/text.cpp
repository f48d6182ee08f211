#include "io/text.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <system_error>

#include "core/errors.hpp"

namespace lktrack::io {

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

}  // namespace lktrack::io
