#pragma once

// Exporting into a folder that holds an earlier export. What belonged to that export goes, and what a user
// put there stays. Where both cannot be had, these throw an OutputError, before any work is done.

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lktrack::exports {

/// The name of an exported picture.
std::string picture_name(std::int64_t frame);

/// Adds the comment by which a later export tells this JPEG file from a user's.
std::string signed_picture(std::string jpeg);

/// The name that COLMAP expects of that picture's mask.
std::string mask_name(std::int64_t frame);

/// As signed_picture(), for a PNG file.
std::string signed_mask(std::string png);

/// Files that are to go once the new export is in place.
class EarlierFiles {
 public:
  /// Passes over a file that does not exist.
  void add(const std::filesystem::path& file);
  std::size_t size() const { return files_.size(); }

  /// Spares those that have been replaced since add(). Folders that become empty go too.
  void remove() const;

 private:
  std::vector<std::pair<std::filesystem::path, std::uint64_t>> files_;  ///< With their inodes.
};

/// What one job writes to a folder of a data set.
struct DatasetPlan {
  std::filesystem::path folder;
  bool has_colmap = false;
  std::filesystem::path transforms{};  ///< The name of nerfstudio's file, if there is one.
  std::filesystem::path masks{};       ///< The folder of the masks that the job writes, from `folder`.
  int most_views = 0;
};

struct EarlierDataset {
  EarlierFiles pictures;
  EarlierFiles outdated;  ///< Files that readers would mix into the new model.
  /// The model of the kind that the job does not write, and masks. They are right while their pictures last.
  EarlierFiles other_model;
};

EarlierDataset find_earlier_dataset(const DatasetPlan& plan);
EarlierFiles find_earlier_backgrounds(const std::filesystem::path& script,
                                      const std::filesystem::path& folder);
EarlierFiles find_earlier_masks(const std::filesystem::path& folder);

/// Throws if `folder` lies beside exported pictures, and masks of `frames` would not be one for each of them.
void require_masks_to_fit(const std::filesystem::path& folder, const std::vector<std::int64_t>& frames);

bool file_holds(const std::filesystem::path& file, std::string_view bytes);

}  // namespace lktrack::exports
