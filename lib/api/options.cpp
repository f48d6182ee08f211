#include <fmt/format.h>

#include <algorithm>

#include "api/controlled_job.hpp"
#include "options/schema.hpp"

namespace lktrack {

OptionValue::OptionValue(double value) : text(fmt::format("{}", value)) {}

std::vector<options::Setting> api::settings_of(const Options& options) {
  std::vector<options::Setting> settings;
  for (const auto& [name, value] : options.entries()) {
    settings.push_back({name, value.text});
    std::ranges::replace(settings.back().name, '_', '-');
  }
  return settings;
}

std::vector<OptionInfo> list_options(JobType type) {
  using options::JobKind;
  options::JobOptions job(type == JobType::track    ? JobKind::track
                          : type == JobType::stream ? JobKind::stream
                                                    : JobKind::solve);
  std::vector<OptionInfo> list;
  for (const options::OptionGroup& group : options::schema(job)) {
    for (const options::Option& option : group.options) {
      list.push_back({option.name, group.title, option.value, option.help, io::dump_json(option.current()),
                      option.is_repeatable});
    }
  }
  return list;
}

}  // namespace lktrack
