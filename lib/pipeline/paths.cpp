#include "pipeline/paths.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <set>

#include "core/errors.hpp"
#include "io/output_file.hpp"
#include "options/queries.hpp"
#include "video/source.hpp"

namespace lktrack::pipeline {
namespace fs = std::filesystem;
namespace {

using FileIdentity = std::pair<dev_t, ino_t>;

std::optional<FileIdentity> identity_of(const fs::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return FileIdentity(status.st_dev, status.st_ino);
}

std::string folder_name(const fs::path& folder) {
  return fs::absolute(folder / ".").lexically_normal().parent_path().filename().string();
}

}  // namespace

std::string clip_name(const fs::path& input) {
  std::error_code ignored;
  if (input == "-") return "stdin";
  if (fs::is_directory(input, ignored)) return folder_name(input);
  std::string name = input.stem().string();
  if (!fs::exists(input, ignored) && name.find('%') != std::string::npos) {
    name.erase(name.find('%'));
    name.erase(name.find_last_not_of("._- ") + 1);
    if (name.empty()) return folder_name(input.parent_path());
  }
  return name;
}

void refuse_overwrites(const options::JobOptions& options) {
  std::set<std::optional<FileIdentity>> inputs = {
      identity_of(options.input == "-" ? "/dev/stdin" : options.input)};
  for (const fs::path& file : options::files_read(options)) inputs.insert(identity_of(file));
  // Exported pictures must not land among the pictures of the input.
  if (video::has_image_extension(options.input))
    inputs.insert(identity_of(fs::absolute(options.input).parent_path()));
  inputs.erase(std::nullopt);

  std::set<fs::path> outputs;
  for (const fs::path& file : options::files_written(options)) {
    if (file != "-" && io::is_stream_name(file)) continue;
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
