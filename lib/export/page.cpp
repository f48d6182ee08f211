#include "export/page.hpp"

extern "C" {
#include <libavutil/base64.h>
}

namespace lktrack::exports {
namespace {

constexpr std::string_view page_style =
#include "page.css.inc"
    ;
constexpr std::string_view page_script =
#include "page.js.inc"
#include "viewer.js.inc"
    ;

}  // namespace

std::string format_page(std::string_view html, std::string_view script, const io::Json& data) {
  // Only `html` is searched, so that no marker is looked for in the user's text.
  std::string page;
  const auto copy_up_to = [&](std::string_view marker) {
    const std::size_t at = html.find(marker);
    page += html.substr(0, at);
    html.remove_prefix(at + marker.size());
  };
  copy_up_to("/*STYLE*/");
  page += page_style;
  copy_up_to("/*DATA*/");
  for (const char c : io::dump_json(data)) {
    if (c == '<') {
      page += "\\u003c";
    } else {
      page += c;
    }
  }
  copy_up_to("/*SCRIPT*/");
  page.append(page_script).append(script).append(html);
  return page;
}

std::string to_base64(std::string_view bytes) {
  std::string text(AV_BASE64_SIZE(bytes.size()), 0);
  av_base64_encode(text.data(), static_cast<int>(text.size()),
                   reinterpret_cast<const std::uint8_t*>(bytes.data()), static_cast<int>(bytes.size()));
  text.pop_back();
  return text;
}

}  // namespace lktrack::exports
