#include "options/queries.hpp"

#include <algorithm>

#include "options/schema.hpp"
#include "video/source.hpp"

namespace lktrack::options {
namespace {

std::vector<Option> options_of(JobOptions& job) {
  std::vector<Option> all;
  for (OptionGroup& group : schema(job)) std::ranges::move(group.options, std::back_inserter(all));
  return all;
}

void append_files(JobOptions& job, Option::Kind kind, std::vector<std::filesystem::path>& files) {
  for (const Option& option : options_of(job)) {
    if (option.kind == kind) std::ranges::copy(option.files(), std::back_inserter(files));
  }
  std::erase(files, std::filesystem::path());
}

}  // namespace

io::Json parameters_json(JobOptions job) {
  std::vector<OptionGroup> groups = follows_choice(job.kind) ? schema(job) : whole_schema(job);
  std::ranges::reverse(groups);  // The help begins with the camera, and the summary with the tracking.
  io::Json json = io::Json::object();
  for (const OptionGroup& group : groups) {
    if (group.role != OptionGroup::Role::parameters) continue;
    for (const Option& option : group.options) {
      const bool is_negative = option.kind == Option::Kind::flag && option.name.starts_with("no-");
      std::string name = option.name.substr(is_negative ? 3 : 0);
      std::ranges::replace(name, '-', '_');
      json[name] = is_negative ? io::Json(!option.current().get<bool>()) : option.current();
    }
  }
  return json;
}

std::vector<std::filesystem::path> files_read(JobOptions job) {
  std::vector<std::filesystem::path> files;
  if (!job.input.empty()) files = video::input_files(job.input);
  append_files(job, Option::Kind::input, files);
  return files;
}

std::vector<std::filesystem::path> files_written(JobOptions job) {
  std::vector<std::filesystem::path> files;
  append_files(job, Option::Kind::output, files);
  return files;
}

std::vector<std::filesystem::path*> output_paths(JobOptions& job) {
  std::vector<std::filesystem::path*> paths;
  for (const Option& option : options_of(job)) {
    if (option.kind == Option::Kind::output) std::ranges::copy(option.paths(), std::back_inserter(paths));
  }
  std::erase_if(paths, [](const std::filesystem::path* path) { return path->empty(); });
  return paths;
}

std::optional<std::string> option_needing_solve(JobOptions job) {
  JobOptions untouched(job.kind);
  const std::vector<Option> given = options_of(job), defaults = options_of(untouched);
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (given[i].needs_solve && given[i].current() != defaults[i].current()) return given[i].name;
  }
  return std::nullopt;
}

}  // namespace lktrack::options
