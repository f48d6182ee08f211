#pragma once

// Options of the usual kinds. The value that a variable has when its option is made is the default.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <optional>
#include <span>
#include <stdexcept>

#include "core/text.hpp"
#include "options/option.hpp"

namespace lktrack::options {

template <class Number>
Number number_between(std::string_view text, Number least, Number most) {
  const std::optional<Number> value = parse_whole<Number>(text);
  if (value && *value >= least && *value <= most) return *value;
  throw std::invalid_argument(fmt::format("must be a {}number from {} to {}",
                                          std::is_integral_v<Number> ? "whole " : "", least, most));
}

/// `0.95` or `95%`.
double parse_share(std::string_view text);

/// The parts of `text` before and after `mark`. Throws with `form` as the way to write it.
std::pair<std::string_view, std::string_view> split_at(std::string_view text, char mark, const char* form);

template <class Enum>
Enum parse_choice(std::span<const std::string_view> names, std::string_view text) {
  if (const std::optional<Enum> value = from_name<Enum>(names, lower_case(text))) return *value;
  throw std::invalid_argument(fmt::format("must be one of {}", fmt::join(names, ", ")));
}

/// A name that starts with `no-` turns `target` off, and any other turns it on.
Option flag_option(const char* name, const char* help, bool& target);

/// A file that is read. No output may overwrite it, and a manifest gives it relative to itself.
Option input_option(const char* name, const char* help, std::filesystem::path& target);

/// An input that may be a folder or a pattern, and so stand for many files.
Option pictures_option(const char* name, const char* help, std::filesystem::path& path);

/// A file that is written. It may not overwrite an input, and a batch puts each clip's name before it.
Option output_option(const char* name, const char* help, std::filesystem::path& target);

Option share_option(const char* name, const char* help, std::optional<double>& target);

/// `target` is a number, whose default the help then gives, or an optional one.
template <class Target, class Number>
Option number_option(const char* name, const char* value, std::string help, Target& target, Number least,
                     Number most) {
  if constexpr (std::is_arithmetic_v<Target>) help += fmt::format(" [{}]", target);
  return {name,
          value,
          std::move(help),
          Option::Kind::number,
          [&target, least, most](const std::string& text) { target = number_between(text, least, most); },
          [&target] {
            const std::optional<Number> number = target;
            return number ? io::Json(*number) : io::Json();
          }};
}

/// `target` is an enumeration, whose default the help then gives, or an optional one. `names` are in the
/// enumeration's order, and must outlive the option.
template <class Target>
Option choice_option(const char* name, std::string help, Target& target,
                     std::span<const std::string_view> names) {
  using Enum = typename decltype(std::optional(target))::value_type;
  if constexpr (std::is_enum_v<Target>) help += fmt::format(" [{}]", name_of(names, target));
  return Option{name,
                fmt::format("{}", fmt::join(names, "|")),
                std::move(help),
                Option::Kind::text,
                [&target, names](const std::string& text) { target = parse_choice<Enum>(names, text); },
                [&target, names] {
                  const std::optional<Enum> choice = target;
                  return choice ? io::Json(name_of(names, *choice)) : io::Json();
                }}
      .with_choices({names.begin(), names.end()});
}

/// A repeatable output, KIND=PATH. A `File` has a `kind`, whose `names` must outlive the option, and a
/// `path`.
template <class File>
Option kinds_of_file_option(const char* name, const char* help, std::vector<File>& files,
                            std::span<const std::string_view> names) {
  const auto add = [&files, names](const std::string& text) {
    const auto [kind, path] = split_at(text, '=', "KIND=PATH");
    if (path.empty()) throw std::invalid_argument("must have a path after the =");
    files.push_back({parse_choice<decltype(File::kind)>(names, kind), path});
  };
  const auto get = [&files, names] {
    io::Json list = io::Json::array();
    for (const File& file : files)
      list.push_back(fmt::format("{}={}", name_of(names, file.kind), file.path.string()));
    return list;
  };
  Option option{name, "KIND=PATH", help, Option::Kind::output, add, get};
  option.paths = [&files] {
    std::vector<std::filesystem::path*> paths(files.size());
    std::ranges::transform(files, paths.begin(), [](File& file) { return &file.path; });
    return paths;
  };
  option.files = [&files] {
    std::vector<std::filesystem::path> paths(files.size());
    std::ranges::transform(files, paths.begin(), &File::path);
    return paths;
  };
  for (const std::string_view kind : names) option.choices.push_back(fmt::format("{}=", kind));
  option.is_repeatable = true;
  return option;
}

}  // namespace lktrack::options
