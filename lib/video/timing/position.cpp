#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "io/calibration/plain_text.hpp"
#include "video/options.hpp"

namespace lktrack::video {
namespace {

/// Digits with at most one point: no sign, exponent, `nan` or `inf`.
std::optional<double> plain_number(std::string_view text) {
  if (text.size() > 24 || text.find_first_not_of("0123456789.") != std::string_view::npos) return {};
  return io::parse_number(text);
}

std::optional<double> clock_seconds(std::string_view text) {
  if (std::ranges::count(text, ':') > 2) return {};
  double seconds = 0;
  for (bool first = true;; first = false) {
    const std::size_t colon = text.find(':');
    const std::optional<double> part = plain_number(text.substr(0, colon));
    if (!part || (!first && *part >= 60)) return {};
    seconds = seconds * 60 + *part;
    if (colon == std::string_view::npos) return seconds;
    if (*part != std::floor(*part)) return {};
    text.remove_prefix(colon + 1);
  }
}

}  // namespace

Position parse_position(std::string_view text) {
  constexpr double largest = 1e12;
  std::optional<double> value;
  const bool is_time = end_of_digits(text, 0) != text.size();
  if (!is_time) {
    value = plain_number(text);
  } else if (text.ends_with("ms")) {
    value = plain_number(text.substr(0, text.size() - 2));
    if (value) *value /= 1000;
  } else if (text.ends_with('s')) {
    value = plain_number(text.substr(0, text.size() - 1));
  } else if (text.find(':') != std::string_view::npos) {
    value = clock_seconds(text);
  }
  if (!value || *value > largest) {
    throw UsageError(fmt::format("`{}` is neither a frame, such as 120, nor a time, such as 4.5s or 1:05",
                                 io::printable(text)));
  }
  return is_time ? Position{true, 0, *value} : Position{false, static_cast<std::int64_t>(*value), 0};
}

}  // namespace lktrack::video
