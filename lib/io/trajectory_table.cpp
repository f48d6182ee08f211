#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "io/result_formats.hpp"

namespace lktrack::io {
namespace {

constexpr double farthest_position = 1e15;
constexpr std::size_t tum_width = 8, kitti_width = 12;

/// Where a table keeps each field. These are TUM's places.
struct PoseColumns {
  std::optional<TableReader::Column> frame, time = 0, status, segment;
  std::array<TableReader::Column, 7> pose = {1, 2, 3, 4, 5, 6, 7};
};

PoseColumns find_pose_columns(const TableReader& table) {
  PoseColumns columns{table.find("frame"), table.find("time"), table.find("status"), table.find("segment")};
  for (const char* other : {"timestamp", "t"}) {
    if (!columns.time) columns.time = table.find(other);
  }
  std::ranges::transform(std::array{"tx", "ty", "tz", "qx", "qy", "qz", "qw"}, columns.pose.begin(),
                         [&](const char* name) { return table.column(name); });
  return columns;
}

SE3d read_kitti_pose(TableReader& table) {
  Matrix<double, 3, 4> matrix;
  for (std::size_t i = 0; i < kitti_width; ++i) matrix.values[i] = table.number(i, farthest_position);
  const Mat3d rotation = matrix.block<3, 3>(0, 0);
  const SE3d pose{from_matrix(rotation), matrix.block<3, 1>(0, 3)};
  if (!(norm(to_matrix3(pose.rotation) - rotation) < 0.05)) table.fail("the matrix is not a rotation");
  return pose;
}

void read_pose_row(TableReader& table, const PoseColumns& columns, FramePose& pose) {
  if (columns.frame) pose.frame = table.count(*columns.frame);
  if (columns.time) pose.time = table.number(*columns.time);
  if (columns.status) {
    const std::string status = lower_case(table.text(*columns.status));
    if (status != "solved" && status != "lost") table.fail(*columns.status, "is neither solved nor lost");
    pose.solved = status == "solved";
  }
  if (!pose.solved) return;
  if (columns.segment) pose.segment = static_cast<int>(table.count(*columns.segment));
  std::array<double, 7> v{};
  std::ranges::transform(columns.pose, v.begin(),
                         [&](auto at) { return table.number(at, farthest_position); });
  const Quaterniond rotation{v[6], v[3], v[4], v[5]};
  if (!is_nearly_unit(rotation)) table.fail("the quaternion qx qy qz qw does not have length 1");
  pose.world_from_camera = {unit(rotation), {v[0], v[1], v[2]}};
}

}  // namespace

Trajectory read_trajectory_table(TableReader& table) {
  const bool headerless = table.names().empty(), kitti = headerless && table.width() == kitti_width;
  if (headerless && !kitti && table.width() != tum_width) {
    table.fail(
        fmt::format("{} values, where TUM has 8 and KITTI 12; other tables need a header", table.width()));
  }
  const PoseColumns columns = headerless ? PoseColumns{} : find_pose_columns(table);
  Trajectory trajectory{{}, !kitti && columns.time, columns.frame && columns.status};
  while (table.next()) {
    FramePose pose;
    pose.frame = static_cast<std::int64_t>(trajectory.frames.size());
    pose.solved = true;
    if (kitti) {
      pose.world_from_camera = read_kitti_pose(table);
    } else {
      read_pose_row(table, columns, pose);
    }
    trajectory.frames.push_back(pose);
  }
  std::ranges::sort(trajectory.frames, {},
                    [](const FramePose& pose) { return std::pair(pose.time, pose.frame); });
  return trajectory;
}

}  // namespace lktrack::io
