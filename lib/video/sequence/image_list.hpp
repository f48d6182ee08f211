#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace lktrack::video {

struct ImageList {
  std::vector<std::filesystem::path> files;
  std::vector<std::int64_t> positions;  ///< Each file's frame, from 0. A gap in the numbers stays a gap.
  std::vector<std::string> warnings;
};

/// The images of a folder, of a pattern, or the one image that `input` names. Nothing if it is none of
/// these. Throws InputError if a folder or pattern has no images.
std::optional<ImageList> list_images(const std::filesystem::path& input);

/// Picks the sequence from the names in a folder, and puts it in natural order. If `pattern` is a name
/// with `%d`, `%04d` or `####` in it, only its matches count.
ImageList choose_sequence(std::vector<std::string> names, const std::string& pattern);

}  // namespace lktrack::video
