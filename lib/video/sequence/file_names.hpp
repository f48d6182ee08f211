#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace lktrack::video {

inline bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

/// Where the run of digits that starts at `start` ends.
std::size_t end_of_digits(std::string_view text, std::size_t start);

/// ASCII letters only, so that the locale has no say.
std::string lower_case(std::string text);

/// Orders numbers by value and letters without case: `a2` comes before `A10`.
bool natural_less(const std::string& a, const std::string& b);

/// What the names of one sequence share: everything but their digits and letter case.
std::string name_family(const std::string& name);

/// A name with a frame number in it.
struct NamePattern {
  std::string prefix;
  std::string suffix;
  std::size_t digits = 0;  ///< Numbers are padded with zeros to this length; 0 allows any padding.

  std::optional<std::int64_t> match(std::string_view name) const;
};

/// Reads a name with one `%d`, `%04d` or `####`. `%%` is a percent sign, and so is any other `%`.
std::optional<NamePattern> parse_name_pattern(std::string_view text);

}  // namespace lktrack::video
