#include "pipeline/overwrites.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <set>

#include "core/errors.hpp"
#include "core/file_names.hpp"
#include "options/queries.hpp"

namespace lktrack::pipeline {
namespace fs = std::filesystem;
namespace {

using FileIdentity = std::pair<dev_t, ino_t>;

std::optional<FileIdentity> identity_of(const fs::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return FileIdentity(status.st_dev, status.st_ino);
}

}  // namespace

void refuse_overwrites(const options::JobOptions& options) {
  std::set<std::optional<FileIdentity>> inputs = {
      identity_of(options.input == "-" ? "/dev/stdin" : options.input)};
  for (const fs::path& file : options::files_read(options)) inputs.insert(identity_of(file));
  // Exported pictures must not land among the pictures of the input.
  if (has_image_extension(options.clip()))
    inputs.insert(identity_of(fs::absolute(options.clip()).parent_path()));
  inputs.erase(std::nullopt);

  std::set<fs::path> outputs;
  for (const fs::path& file : options::files_written(options)) {
    if (file != "-" && is_stream_name(file)) continue;
    if (file != "-" && inputs.contains(identity_of(file))) {
      throw UsageError(fmt::format("the output {} is also an input; choose another name", file.string()));
    }
    std::error_code error;
    const fs::path resolved = fs::weakly_canonical(fs::absolute(file), error);
    if (!outputs.insert(error ? file : resolved).second) {
      throw UsageError(fmt::format("two outputs go to {}; give each its own name", file.string()));
    }
  }
}

}  // namespace lktrack::pipeline
