#include "batch_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "batch_outputs.hpp"
#include "console.hpp"
#include "core/errors.hpp"
#include "core/file_names.hpp"
#include "core/text.hpp"

namespace lktrack::app {
namespace fs = std::filesystem;
namespace {

/// A clip's name, then ever longer ones that may tell it from another: `day1-clip`, `trip-day1-clip`.
std::string name_with_folders(const fs::path& input, int folders) {
  std::string name = clip_name(input);
  fs::path folder = fs::absolute(input / ".").lexically_normal().parent_path().parent_path();
  if (name == folder.filename() && !fs::exists(input)) folder = folder.parent_path();  // A bare pattern.
  for (; folders > 0 && folder.has_filename(); --folders, folder = folder.parent_path()) {
    name.insert(0, folder.filename().string() + "-");
  }
  return name;
}

/// Letter case does not count, as it does not on some disks.
std::vector<std::vector<BatchClip*>> namesakes(std::vector<BatchClip>& clips) {
  std::map<std::string, std::vector<BatchClip*>> by_name;
  for (BatchClip& clip : clips) by_name[lower_case(clip.name)].push_back(&clip);
  std::vector<std::vector<BatchClip*>> groups;
  for (auto& [name, group] : by_name) {
    if (group.size() > 1) groups.push_back(std::move(group));
  }
  return groups;
}

void name_clips(std::vector<BatchClip>& clips) {
  std::set<const BatchClip*> unnamed;
  for (BatchClip& clip : clips) {
    if (!clip.name.empty()) continue;
    clip.name = clip_name(clip.input);
    unnamed.insert(&clip);
  }
  constexpr int deepest = 32;
  for (int folders = 1; folders < deepest; ++folders) {
    for (const std::vector<BatchClip*>& group : namesakes(clips)) {
      std::set<std::string> places;
      for (const BatchClip* clip : group) places.insert(name_with_folders(clip->input, deepest));
      for (BatchClip* clip : group) {
        if (places.size() > 1 && unnamed.contains(clip)) clip->name = name_with_folders(clip->input, folders);
      }
    }
  }
  // What is left differs only in its extension, or is one clip with two sets of options.
  for (auto groups = namesakes(clips); !groups.empty(); groups = namesakes(clips)) {
    for (const std::vector<BatchClip*>& group : groups) {
      for (std::size_t i = 1; i < group.size(); ++i) group[i]->name += fmt::format("-{}", i + 1);
    }
  }
}

}  // namespace

std::vector<BatchClip> list_clips(const std::vector<std::string>& inputs,
                                  const std::vector<Setting>& settings, const fs::path& out_dir,
                                  options::JobKind kind) {
  const std::set<std::string> outputs = noted_outputs(out_dir);
  std::vector<BatchClip> clips;
  for (const fs::path input : inputs) {
    if (input == "-") throw UsageError("a batch cannot read a pipe; name files, folders or a manifest");
    const std::size_t before = clips.size();
    std::error_code ignored;
    // A shell's `*.mp4` finds the overlays of the run before.
    if (outputs.contains(input.filename()) && has_video_extension(input) &&
        fs::equivalent(input, out_dir / input.filename(), ignored)) {
      log_warning(fmt::format("{} is left out, as a batch wrote it", input.string()));
      continue;
    }
    if (fs::is_directory(input, ignored)) {
      std::ranges::move(search_folder(input, settings, out_dir), std::back_inserter(clips));
    } else if (extension_of(input) == ".csv" || extension_of(input) == ".tsv") {
      std::ranges::move(read_manifest(input, settings, kind), std::back_inserter(clips));
    } else {
      clips.push_back({input, "", settings, std::nullopt});
    }
    if (clips.size() == before) {
      clips.push_back({input, "", settings,
                       pipeline::Failure{pipeline::Outcome::input,
                                         fmt::format("{} has no clips in it", input.string())}});
    }
  }
  name_clips(clips);
  return clips;
}

}  // namespace lktrack::app
