#include "video/timing/timestamps.hpp"

#include <algorithm>
#include <cmath>

#include "parsers.hpp"

namespace lktrack::fuzz {
namespace {

void as_timestamps(std::string_view bytes) {
  const std::vector<double> times = video::parse_timestamps(bytes, "input");
  expect(std::ranges::is_sorted(times) && std::isfinite(times.at(0) + times.back()),
         "times are finite and in order");
}

}  // namespace

int parse_as_timestamps(std::string_view bytes) {
  return accepts(as_timestamps, bytes);
}

}  // namespace lktrack::fuzz
