#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <set>

#include "batch_list.hpp"
#include "batch_outputs.hpp"
#include "console.hpp"
#include "core/file_names.hpp"

namespace lktrack::app {
namespace fs = std::filesystem;
namespace {

class ClipSearch {
 public:
  ClipSearch(const std::vector<Setting>& settings, const fs::path& out_dir)
      : settings_(settings), out_dir_(out_dir) {}

  /// Links come last, so that a folder that can be reached in two ways goes by its own name.
  std::vector<BatchClip> run(const fs::path& top) {
    search(top);
    for (; !links_.empty(); links_.pop_front()) follow(links_.front(), top);
    return std::move(clips_);
  }

 private:
  /// A folder gives its videos and what its subfolders give. With no videos but two or more images, it is a
  /// clip.
  void search(const fs::path& folder) {
    std::vector<fs::directory_entry> entries;
    try {
      if (!searched_.insert(canonical(folder)).second) return;
      entries.assign(fs::directory_iterator(folder), {});
    } catch (const fs::filesystem_error& error) {
      return fail(folder, error.code());
    }
    const std::set<std::string> outputs = noted_outputs(folder);
    std::erase_if(entries, [&](const fs::directory_entry& entry) {
      const std::string name = entry.path().filename();
      return name.starts_with('.') || outputs.contains(name);
    });
    std::sort(entries.begin(), entries.end());
    const std::size_t before = clips_.size();
    int images = 0;
    std::error_code ignored;
    for (const fs::directory_entry& entry : entries) {
      if (entry.is_directory(ignored)) continue;
      if (has_video_extension(entry)) add(entry);
      images += has_image_extension(entry);
    }
    if (clips_.size() == before && images >= 2) add(folder);
    for (const fs::directory_entry& entry : entries) {
      if (equivalent(entry, out_dir_, ignored) || is_lost_and_found(entry)) continue;
      if (entry.is_symlink(ignored)) {
        links_.push_back(entry);
      } else if (entry.is_directory(ignored)) {
        search(entry);
      }
    }
  }

  void follow(const fs::path& link, const fs::path& top) {
    std::error_code error;
    const fs::path target = canonical(link, error);
    if (error) {
      // It may have been a folder, on a disk that is not mounted. A video or an image is reported by its job.
      if (!link.has_extension()) return fail(link, error);
      if (has_video_extension(link) || has_image_extension(link)) return;
      return log_warning(fmt::format("cannot follow {}: {}", link.string(), error.message()));
    }
    if (!is_directory(target, error) || searched_.contains(target)) return;
    if (canonical(top).lexically_relative(target).begin()->string() != "..") {
      return log_warning(
          fmt::format("{} is not followed, as it leads to a folder above {}", link.string(), top.string()));
    }
    search(link);
  }

  /// Every ext4 disk has one at its top, which only root can read.
  static bool is_lost_and_found(const fs::path& path) {
    return path.filename() == "lost+found" && access(path.c_str(), R_OK) != 0;
  }

  void add(const fs::path& input) { clips_.push_back({input, "", settings_, std::nullopt}); }

  void fail(const fs::path& folder, const std::error_code& error) {
    add(folder);
    clips_.back().flaw = {pipeline::Outcome::input,
                          fmt::format("cannot search {} for clips: {}", folder.string(), error.message())};
  }

  const std::vector<Setting>& settings_;
  const fs::path& out_dir_;
  std::set<fs::path> searched_;
  std::deque<fs::path> links_;
  std::vector<BatchClip> clips_;
};

}  // namespace

std::vector<BatchClip> search_folder(const fs::path& folder, const std::vector<Setting>& settings,
                                     const fs::path& out_dir) {
  return ClipSearch(settings, out_dir).run(folder);
}

}  // namespace lktrack::app
