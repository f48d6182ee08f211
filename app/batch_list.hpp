#pragma once

#include <filesystem>

#include "command.hpp"

namespace lktrack::app {

struct BatchClip {
  std::filesystem::path input;
  std::string name;                       ///< Unique in the batch. Its outputs start with it.
  std::vector<Setting> settings;          ///< The batch's, then its own.
  std::optional<pipeline::Failure> flaw;  ///< In its row of a manifest, or in reading its folder.
};

/// The clips behind files, folders and manifests, in an order that is the same on every machine.
std::vector<BatchClip> list_clips(const std::vector<std::string>& inputs,
                                  const std::vector<Setting>& settings, const std::filesystem::path& out_dir,
                                  options::JobKind kind);

/// The clips in a folder and below it, through links too. It leaves out `out_dir` if that is a subfolder, and
/// what a batch has written. A folder that cannot be read gives a clip with a flaw.
std::vector<BatchClip> search_folder(const std::filesystem::path& folder,
                                     const std::vector<Setting>& settings,
                                     const std::filesystem::path& out_dir);

/// A table with an `input` column, and optionally `name`, `options` and a column for any option.
std::vector<BatchClip> read_manifest(const std::filesystem::path& path, const std::vector<Setting>& settings,
                                     options::JobKind kind = options::JobKind::track);

}  // namespace lktrack::app
