#include "batch_clip.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <fstream>
#include <map>

#include "core/errors.hpp"
#include "io/output_file.hpp"
#include "options/queries.hpp"
#include "options/rules.hpp"
#include "options/schema.hpp"
#include "pipeline/summary.hpp"

namespace lktrack::app {
namespace {

/// A folder counts as 0, and what is missing or is an empty folder as −1.
std::intmax_t size_on_disk(const std::filesystem::path& path) {
  std::error_code ignored;
  if (is_directory(path, ignored)) return is_empty(path, ignored) ? -1 : 0;
  return static_cast<std::intmax_t>(file_size(path, ignored));
}

/// JSON holds only UTF-8, so any other name is written in hexadecimal, after a slash.
std::string key_of_name(const std::string& name) {
  if (io::Json::parse(io::dump_json(name)) == name) return name;
  std::string key = "/";
  for (const unsigned char byte : name) key += fmt::format("{:02x}", byte);
  return key;
}

std::string name_of_key(const std::string& key) {
  if (!key.starts_with('/')) return key;
  std::string name;
  for (std::size_t i = 1; i < key.size(); i += 2)
    name += static_cast<char>(std::strtol(key.substr(i, 2).c_str(), nullptr, 16));
  return name;
}

}  // namespace

options::JobOptions make_batch_job(const BatchClip& clip, const std::filesystem::path& out_dir,
                                   options::JobKind kind) {
  options::JobOptions job(kind);
  apply_settings(options::schema(job), clip.settings);
  if (job.live) throw UsageError("--live follows one source, so a batch cannot take it");
  job.input = clip.input;
  options::OutputOptions& output = job.output;
  if (output.result.empty() && !job.only_picks()) output.result = options::default_result_name(kind);
  if (output.summary.empty()) output.summary = "summary.json";
  for (std::filesystem::path* path : options::output_paths(job)) {
    if (path->has_parent_path() || *path == "-") {
      throw UsageError(fmt::format(
          "{}: in a batch, an output is a plain name, which is put after the clip's own", path->string()));
    }
    *path = out_dir / (clip.name + "." + path->string());
  }
  options::resolve_outputs(job);
  return job;
}

Receipt::Receipt(const BatchClip& clip, const options::JobOptions& job, const std::filesystem::path& out_dir)
    : path_(out_dir / ("." + clip.name + ".done")), planned_(options::files_written(job)) {
  options::JobOptions scratch(job.kind);
  const std::vector<OptionGroup> groups = options::schema(scratch);
  std::string facts(pipeline::lktrack_version());
  if (job.kind != options::JobKind::track) facts += "\n" + options::default_result_name(job.kind);
  for (const auto& [name, value] : clip.settings) {
    // Files are known by what is below, wherever the batch is started from.
    const bool is_file = find_option(groups, name)->kind == Option::Kind::input;
    if (name != "threads") facts += fmt::format("\n{}={}", name, is_file ? "" : value);
  }
  for (const std::filesystem::path& file : options::files_read(job)) {
    std::error_code ignored;
    facts += fmt::format("\n{} {} {}", canonical(file, ignored).string(), size_on_disk(file),
                         last_write_time(file, ignored).time_since_epoch().count());
  }
  fingerprint_ = fmt::format("{:016x}", std::hash<std::string>()(facts));
}

std::optional<io::Json> Receipt::recall() const {
  try {
    const io::Json receipt = io::Json::parse(std::ifstream(path_));
    if (receipt.at("fingerprint") != fingerprint_ || !receipt.at("line").is_object()) return std::nullopt;
    for (const auto& [key, size] : receipt.at("sizes").items()) {
      if (size != size_on_disk(path_.parent_path() / name_of_key(key))) return std::nullopt;
    }
    return std::make_optional(receipt.at("line"));
  } catch (const io::Json::exception&) {
    return std::nullopt;
  }
}

void Receipt::revoke() const {
  std::error_code ignored;
  remove(path_, ignored);
}

void Receipt::issue(const io::Json& line, const std::vector<std::filesystem::path>& written) const {
  std::map<std::string, std::intmax_t> sizes;
  const auto record = [&](const std::filesystem::path& file) {
    sizes[key_of_name(file.lexically_relative(path_.parent_path()))] = size_on_disk(file);
  };
  for (const auto* outputs : {&written, &planned_}) {
    for (const std::filesystem::path& output : *outputs) {
      record(output);
      std::error_code ignored;
      for (const auto& inside : std::filesystem::recursive_directory_iterator(
               output, std::filesystem::directory_options::skip_permission_denied, ignored)) {
        record(inside);
      }
    }
  }
  io::write_file(path_, io::dump_json({{"fingerprint", fingerprint_}, {"sizes", sizes}, {"line", line}}, 1));
}

}  // namespace lktrack::app
