#include "io/trajectory_writer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/errors.hpp"
#include "core/file_names.hpp"
#include "core/text.hpp"
#include "io/axes.hpp"
#include "io/json.hpp"
#include "io/output_file.hpp"
#include "io/text.hpp"

namespace lktrack::io {
namespace {

/// tx ty tz qx qy qz qw, with qw not negative. Adding 0 turns −0 into 0.
std::array<double, 7> pose_values(const SE3d& pose) {
  const Vec3d t = pose.translation + Vec3d{};
  const Quaterniond q = (pose.rotation.w < 0 ? -pose.rotation : pose.rotation) + Quaterniond{0, 0, 0, 0};
  return {t[0], t[1], t[2], q.x, q.y, q.z, q.w};
}

std::string csv_pose_row(const FramePose& pose) {
  if (!pose.solved) return fmt::format("{},{:.6f},,lost,,,,,,,,,,,\n", pose.frame, pose.time);
  return fmt::format("{},{:.6f},{},solved,{},{:.9g},{:.3f},{},{:.3f}\n", pose.frame, pose.time, pose.segment,
                     name_of(motion_names, pose.motion), fmt::join(pose_values(pose.world_from_camera), ","),
                     pose.focal, pose.inliers, pose.rmse);
}

std::string json_pose_row(const FramePose& pose, std::string_view unsolved = "lost") {
  const std::string start = fmt::format(R"({{"frame":{},"time":{:.6f},)", pose.frame, pose.time);
  if (!pose.solved) return start + fmt::format(R"("status":"{}"}})", unsolved);
  const auto [tx, ty, tz, qx, qy, qz, qw] = pose_values(pose.world_from_camera);
  return start + fmt::format(R"("segment":{},"status":"solved","motion":"{}","tx":{:.9g},"ty":{:.9g},)"
                             R"("tz":{:.9g},"qx":{:.9g},"qy":{:.9g},"qz":{:.9g},"qw":{:.9g},)"
                             R"("focal":{:.3f},"inliers":{},"rmse":{:.3f}}})",
                             pose.segment, name_of(motion_names, pose.motion), tx, ty, tz, qx, qy, qz, qw,
                             pose.focal, pose.inliers, pose.rmse);
}

std::string format_tum(const Solution& solution, int segment) {
  std::string text;
  for (const FramePose& pose : solution.frames) {
    if (!pose.solved || pose.segment != segment) continue;
    text += fmt::format("{:.6f} {:.9g}\n", pose.time, fmt::join(pose_values(pose.world_from_camera), " "));
  }
  return text;
}

std::string format_kitti(const Solution& solution, int segment) {
  std::string text;
  std::int64_t expected = solution.frames.empty() ? 0 : solution.frames[0].frame;
  for (const FramePose& pose : solution.frames) {
    if (!pose.solved || pose.segment != segment || pose.frame != expected) {
      throw OutputError(
          fmt::format("the KITTI format has no times, so it cannot hold this path, which has a gap "
                      "at frame {}; write TUM instead (--trajectory NAME.tum)",
                      expected));
    }
    ++expected;
    const auto matrix = to_matrix4(pose.world_from_camera).block<3, 4>(0, 0) + Matrix<double, 3, 4>{};
    text += fmt::format("{:.9e}\n", fmt::join(matrix.values, " "));
  }
  return text;
}

std::string format_chan(const Solution& solution, int segment, std::optional<int> plate_height) {
  std::string text;
  Vec3d previous;
  for (const FramePose& pose : solution.frames) {
    if (!pose.solved || pose.segment != segment) continue;
    const Camera camera = camera_at(solution, pose);
    const SE3d opengl = pose.world_from_camera * flip_y_and_z;
    Vec3d angles = zxy_degrees(to_matrix3(opengl.rotation));
    // A jump from 180° to −180° would spin the camera between two frames, and wreck motion blur.
    for (int axis = 0; axis < 3; ++axis)
      angles[axis] += 360 * std::round((previous[axis] - angles[axis]) / 360);
    previous = angles;
    const Vec3d position = opengl.translation + Vec3d{};
    text += fmt::format("{} {:.9g} {:.9g} {:.9g}\n", pose.frame, fmt::join(position.values, " "),
                        fmt::join(angles.values, " "),
                        to_degrees(2 * std::atan(plate_height.value_or(camera.height) / 2.0 / camera.fy)));
  }
  return text;
}

}  // namespace

TrajectoryFormat trajectory_format(const std::filesystem::path& path) {
  constexpr std::array<std::string_view, 5> extensions = {".csv", ".json", ".tum", ".kitti", ".chan"};
  if (const auto format = from_name<TrajectoryFormat>(extensions, extension_of(path))) return *format;
  if (is_stream_name(path)) return TrajectoryFormat::csv;
  throw UsageError(fmt::format("{}: a trajectory's name must end in one of {}", path.string(),
                               fmt::join(extensions, " ")));
}

std::string format_trajectory(const Solution& solution, TrajectoryFormat format, int segment,
                              std::optional<int> plate_height) {
  switch (format) {
    case TrajectoryFormat::json:
      return fmt::format("{{\"format_version\":{},\n{}}}\n", format_version,
                         trajectory_json_members(solution));
    case TrajectoryFormat::tum:
      return format_tum(solution, segment);
    case TrajectoryFormat::kitti:
      return format_kitti(solution, segment);
    case TrajectoryFormat::chan:
      return format_chan(solution, segment, plate_height);
    case TrajectoryFormat::csv:
      break;
  }
  std::string text = "frame,time,segment,status,motion,tx,ty,tz,qx,qy,qz,qw,focal,inliers,rmse\n";
  for (const FramePose& pose : solution.frames) text += csv_pose_row(pose);
  return text;
}

std::string format_live_line(const ProvisionalPose& pose) {
  return json_pose_row(pose.row, name_of(live_status_names, pose.status)) + '\n';
}

std::string trajectory_json_members(const Solution& solution) {
  std::string text = "\"trajectory\":[";
  for (const FramePose& pose : solution.frames) {
    text += (&pose == solution.frames.data() ? "\n" : ",\n") + json_pose_row(pose);
  }
  text += "\n]";
  const Json others = solution_json(solution);
  for (const auto& [key, value] : others.items()) text += fmt::format(",\n\"{}\":{}", key, dump_json(value));
  return text;
}

}  // namespace lktrack::io
