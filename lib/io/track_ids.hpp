#pragma once

// Lists of track ids. Every failure is an InputError.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

namespace lktrack::io {

/// Whole numbers set apart by commas, semicolons or white space. Nothing if the text holds anything else.
std::optional<std::vector<std::int64_t>> parse_track_ids(std::string_view text);

/// A file that is such a list, or a table with a column track_id.
std::vector<std::int64_t> read_track_ids(const std::filesystem::path& path);

}  // namespace lktrack::io
