#pragma once

// Options of the usual kinds, each bound to the variable that it sets.

#include <fmt/format.h>

#include <filesystem>
#include <stdexcept>

#include "command.hpp"
#include "io/text.hpp"

namespace lktrack::app {

template <class Number>
Number number_between(std::string_view text, Number least, Number most) {
  const std::optional<Number> value = io::parse_whole<Number>(text);
  if (value && *value >= least && *value <= most) return *value;
  throw std::invalid_argument(fmt::format("must be a {}number from {} to {}",
                                          std::is_integral_v<Number> ? "whole " : "", least, most));
}

/// `0.95` or `95%`.
inline double parse_share(std::string_view text) {
  const bool percent = text.ends_with('%');
  const double share =
      io::parse_whole<double>(text.substr(0, text.size() - percent)).value_or(-1) / (percent ? 100 : 1);
  if (share < 0 || share > 1) throw std::invalid_argument("must be from 0 to 1, or from 0% to 100%");
  return share;
}

/// The parts of `text` before and after `mark`. Throws with `form` as the way to write it.
inline std::pair<std::string_view, std::string_view> split_at(std::string_view text, char mark,
                                                              const char* form) {
  const std::size_t at = text.find(mark);
  if (at == std::string_view::npos) throw std::invalid_argument(fmt::format("must have the form {}", form));
  return {text.substr(0, at), text.substr(at + 1)};
}

inline Option flag_option(const char* name, const char* help, bool& target, bool value = true) {
  return {name, "", help, Option::Kind::flag, [&target, value](const std::string&) { target = value; }};
}

inline Option input_option(const char* name, const char* help, std::filesystem::path& target) {
  return {name, "FILE", help, Option::Kind::input, [&target](const std::string& text) { target = text; }};
}

inline Option output_option(const char* name, const char* help, std::filesystem::path& target) {
  return {name, "FILE", help, Option::Kind::text, [&target](const std::string& text) { target = text; }};
}

/// The help gives a plain number's present value as the default.
template <class Target, class Number>
Option number_option(const char* name, const char* value, std::string help, Target& target, Number least,
                     Number most) {
  if constexpr (std::is_arithmetic_v<Target>) help += fmt::format(" [{}]", target);
  return {name, value, std::move(help), Option::Kind::number,
          [&target, least, most](const std::string& text) { target = number_between(text, least, most); }};
}

inline Option share_option(const char* name, const char* help, std::optional<double>& target) {
  return {name, "SHARE", help, Option::Kind::number,
          [&target](const std::string& text) { target = parse_share(text); }};
}

template <class Enum>
Enum parse_choice(std::span<const std::string_view> names, std::string_view text) {
  if (const std::optional<Enum> value = io::from_name<Enum>(names, io::to_lower_ascii(text))) return *value;
  throw std::invalid_argument(fmt::format("must be one of {}", fmt::join(names, ", ")));
}

template <class Enum>
Option choice_option(const char* name, const char* help, Enum& target,
                     std::span<const std::string_view> names) {
  return {name, fmt::format("{}", fmt::join(names, "|")),
          fmt::format("{} [{}]", help, io::name_of(names, target)), Option::Kind::text,
          [&target, names](const std::string& text) { target = parse_choice<Enum>(names, text); }};
}

}  // namespace lktrack::app
