#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace lktrack {
inline namespace core {

/// In lower case, with its dot.
std::string extension_of(const std::filesystem::path& path);

/// Whether a name ends like an image or a video that lktrack reads, in any letter case.
bool has_image_extension(const std::filesystem::path& name);
bool has_video_extension(const std::filesystem::path& name);

/// Whether a name is `-`, a pipe or a device. Those need no extension.
bool is_stream_name(const std::filesystem::path& path);

/// `tracks.csv` gives `tracks.partial.csv`.
std::filesystem::path partial_path(const std::filesystem::path& path);

/// What a clip is called in default output names: `shot.mp4`, `shot/` and `shot.%04d.png` all give `shot`.
std::string clip_name(const std::filesystem::path& input);

/// Orders numbers by value and letters without case: `a2` comes before `A10`.
bool natural_less(const std::string& a, const std::string& b);

/// What the names of one sequence share: everything but their digits and letter case.
std::string name_family(const std::string& name);

/// A name with a frame number in it.
struct NamePattern {
  std::string prefix;
  std::string suffix;
  std::size_t digits = 0;  ///< Numbers are padded with zeros to this length; 0 allows any padding.

  std::optional<std::int64_t> match(std::string_view name) const;
};

/// Reads a name with one `%d`, `%04d` or `####`. `%%` is a percent sign, and so is any other `%`.
std::optional<NamePattern> parse_name_pattern(std::string_view text);

}  // namespace core
}  // namespace lktrack
