#include "export/matchmove/script_text.hpp"

#include <algorithm>

#include "io/json.hpp"

namespace lktrack::exports {
namespace {

std::string with_backslashes(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char c : text) {
    if (special.find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

}  // namespace

std::string readable_name(const std::string& name) {
  auto text = io::Json::parse(io::dump_json(name)).get<std::string>();
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  return text;
}

std::string usd_string(std::string_view text) {
  return '"' + with_backslashes(text, R"(\")") + '"';
}

/// Only ASCII, because ExtendScript guesses a file's encoding, and ends a line at U+2028.
std::string javascript_string(std::string_view text) {
  return io::Json(text).dump(-1, ' ', true);
}

/// TCL reads a label twice: when the script is loaded, and when the node is drawn. It is then shown as HTML.
std::string nuke_label(std::string_view text) {
  std::string html;
  for (const char c : text) html += c == '<' ? "&lt;" : c == '&' ? "&amp;" : std::string(1, c);
  return '"' + with_backslashes(with_backslashes(html, R"(\[]$)"), R"(\[]${}")") + '"';
}

}  // namespace lktrack::exports
