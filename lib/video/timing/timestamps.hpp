#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace lktrack::video {

/// The seconds in a list with one line a frame, on the list's own clock: TUM (seconds, then anything), EuRoC
/// (nanoseconds, then a name), or KITTI (seconds, or a date and time). Throws InputError.
std::vector<double> read_timestamps(const std::filesystem::path& file);
std::vector<double> parse_timestamps(std::string_view text, const std::string& name);

}  // namespace lktrack::video
