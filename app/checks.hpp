#pragma once

#include <optional>
#include <string>
#include <vector>

namespace lktrack::app {

/// A figure held against its tolerance.
struct Check {
  std::string option;           ///< Such as `max-ate`. One that starts with `min` is a lower bound.
  std::optional<double> value;  ///< Nothing if it could not be measured, which fails.
  double limit = 0;

  bool passed() const { return value && (option.starts_with("min") ? *value >= limit : *value <= limit); }
  std::string describe() const;
};

/// One test suite, with a test case for each check.
std::string format_junit(const std::string& suite, const std::vector<Check>& checks);

}  // namespace lktrack::app
