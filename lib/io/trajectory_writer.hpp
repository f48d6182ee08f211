#pragma once

#include <filesystem>
#include <string>

#include "core/live_pose.hpp"

namespace lktrack::io {

enum class TrajectoryFormat : std::uint8_t { csv, json, tum, kitti, chan };

/// From the name's extension; CSV for a stream. Throws UsageError.
TrajectoryFormat trajectory_format(const std::filesystem::path& path);

/// TUM, KITTI and chan files cannot mark a change of coordinates, so they hold one segment.
constexpr bool holds_one_segment(TrajectoryFormat format) {
  return format != TrajectoryFormat::csv && format != TrajectoryFormat::json;
}

/// Throws OutputError for KITTI if any frame is not in `segment`, since its rows are known by their order.
/// A chan file's field of view spans `plate_height` pixels, or by default the frame.
std::string format_trajectory(const Solution& solution, TrajectoryFormat format, int segment,
                              std::optional<int> plate_height = {});

/// `"trajectory":[…],"segments":[…],…`, to stand between the braces of a document.
std::string trajectory_json_members(const Solution& solution);

/// A row of the JSON trajectory, on a line of its own.
std::string format_live_line(const ProvisionalPose& pose);

}  // namespace lktrack::io
