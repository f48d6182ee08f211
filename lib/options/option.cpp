#include "options/option.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/errors.hpp"

namespace lktrack::options {

Option Option::with_letter(char short_name) && {
  letter = short_name;
  return std::move(*this);
}

Option Option::with_choices(std::vector<std::string> words) && {
  choices = std::move(words);
  return std::move(*this);
}

Option Option::needing_solve() && {
  needs_solve = true;
  return std::move(*this);
}

Option Option::also_in(std::initializer_list<JobKind> kinds) && {
  for (const JobKind job : kinds) jobs.push_back(job);
  return std::move(*this);
}

Option Option::only_in(std::initializer_list<JobKind> kinds) && {
  jobs.clear();
  return std::move(*this).also_in(kinds);
}

const Option* find_option(const std::vector<OptionGroup>& groups, std::string_view name) {
  for (const OptionGroup& group : groups) {
    const auto found = std::ranges::find(group.options, name, &Option::name);
    if (found != group.options.end()) return &*found;
  }
  return nullptr;
}

void apply_settings(const std::vector<OptionGroup>& groups, const std::vector<Setting>& settings) {
  for (const auto& [name, value] : settings) {
    const Option* option = find_option(groups, name);
    if (option == nullptr) throw UsageError(fmt::format("--{} is not an option here", name));
    try {
      if (value.empty() && option->kind != Option::Kind::flag)
        throw std::invalid_argument("must not be empty");
      option->apply(value);
    } catch (const std::invalid_argument& error) {
      throw UsageError(fmt::format("--{} '{}': the value {}", name, value, error.what()));
    }
  }
}

}  // namespace lktrack::options
