#pragma once

#include <filesystem>

#include "command.hpp"

namespace lktrack::app {

struct BatchClip {
  std::filesystem::path input;
  std::string name;                       ///< Unique in the batch. Its outputs start with it.
  std::vector<Setting> settings;          ///< The batch's, then its own.
  std::optional<pipeline::Failure> flaw;  ///< In its row of a manifest.
};

/// The clips behind files, folders and manifests, in an order that is the same on every machine.
/// `out_dir` is not searched, so that a second run does not take the first one's pictures for clips.
std::vector<BatchClip> list_clips(const std::vector<std::string>& inputs,
                                  const std::vector<Setting>& settings, const std::filesystem::path& out_dir);

/// A table with an `input` column, and optionally `name`, `options` and a column for any option.
std::vector<BatchClip> read_manifest(const std::filesystem::path& path, const std::vector<Setting>& settings);

}  // namespace lktrack::app
