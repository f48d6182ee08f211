#pragma once

#include <cmath>

#include "io/json.hpp"

namespace lktrack::exports {

/// One web page that needs no other file. `html` has the markers /*STYLE*/, /*DATA*/ and /*SCRIPT*/, in that
/// order. The script follows page.js, where it finds `data`, and viewer.js, which needs a canvas #picture.
std::string format_page(std::string_view html, std::string_view script, const io::Json& data);

std::string to_base64(std::string_view bytes);

inline double round_to_thousandths(double value) {
  return std::round(value * 1000) / 1000;
}

}  // namespace lktrack::exports
