// A stereo pair in YAML, JSON or XML. The document is split into one for each camera, which the readers of
// single cameras then take.

#include <fmt/format.h>

#include <array>

#include "io/calibration/formats.hpp"
#include "io/calibration/scope.hpp"

namespace lktrack::io::calibration {
namespace {

using Sides = std::array<Entry, 2>;

/// The member's key without the part that names this side, if it has one.
std::optional<std::string> key_on_side(const Entry& member, int side) {
  const std::string_view key = member.key, word = side == 0 ? "left" : "right";
  const std::string digit = side == 0 ? "1" : "2";
  if (key == (side == 0 ? "cam0" : "cam1")) return "";
  for (const std::string& prefix : {std::string(word), "camera" + digit}) {
    if (key.starts_with(prefix)) return std::string(key.substr(prefix.size()));
  }
  if (key.ends_with(word)) return std::string(key.substr(0, key.size() - word.size()));
  // OpenCV's K1 and P2 are matrices, where a lens's k1 and p2 are single numbers.
  if (member.numbers.size() < 2 || !(key.ends_with(digit) || key.ends_with(word[0]))) return {};
  const std::string_view stem = key.substr(0, key.size() - 1);
  if (!is_one_of(stem, {"m", "k", "d", "r", "p", "mtx", "dist", "cameramatrix", "distcoeffs",
                        "distortioncoefficients"}))
    return {};
  return std::string(stem);
}

/// What names neither side, such as the size, holds for both. Nothing unless both sides are named.
std::optional<Sides> split_sides(const Entry& root) {
  Sides sides;
  std::vector<Entry> common;
  for (const Entry& member : root.children) {
    const std::array keys{key_on_side(member, 0), key_on_side(member, 1)};
    if (!keys[0] && !keys[1]) common.push_back(member);
    for (const int side : {0, 1}) {
      if (!keys[side]) continue;
      std::vector<Entry>& own = sides[side].children;
      if (is_one_of(*keys[side], {"", "cam", "camera"})) {
        own.insert(own.end(), member.children.begin(), member.children.end());
      } else {
        own.emplace_back(member).key = *keys[side] == "m" ? "k" : *keys[side];
      }
    }
  }
  if (sides[0].children.empty() || sides[1].children.empty()) return {};
  for (Entry& side : sides) side.children.insert(side.children.end(), common.begin(), common.end());
  return sides;
}

/// From a 3×4 or 4×4 matrix.
std::optional<SE3d> pose_under(const Entry& map, Keys keys) {
  const Entry* entry = map.find(keys);
  if (entry == nullptr) return {};
  const std::vector<double>& m = entry->numbers;
  if (m.size() != 12 && (m.size() != 16 || m[12] != 0 || m[13] != 0 || m[14] != 0 || m[15] != 1))
    throw Invalid(fmt::format("has a `{}` that is not a pose [R t; 0 1]", entry->key));
  return pose_from_parts(std::array{m[0], m[1], m[2], m[4], m[5], m[6], m[8], m[9], m[10]},
                         std::array{m[3], m[7], m[11]});
}

std::optional<SE3d> body_from_camera(const Entry& side) {
  if (const std::optional<SE3d> pose = pose_under(side, {"tcamimu"})) return inverse(*pose);
  return pose_under(side, {"tbs", "timucam"});
}

/// ROS and cv::stereoRectify give each camera's turn R into the rectified frame, and its projection P there.
std::optional<SE3d> rectified_from_camera(const Entry& side) {
  const Entry *turn = side.find({"rectificationmatrix", "r"}),
              *projection = side.find({"projectionmatrix", "p"});
  if (turn == nullptr || projection == nullptr) return {};
  return pose_from_parts(turn->numbers, (-projection_offset(projection->numbers)).values);
}

/// As cv::stereoCalibrate returns it, or as ORB-SLAM3 has its inverse.
std::optional<SE3d> stated_pose(const Entry& root) {
  if (const std::optional<SE3d> pose = pose_under(root, {"stereotc1c2", "tlr"})) return inverse(*pose);
  const Entry* rotation = root.find({"r", "rot", "rotation", "rotationmatrix"});
  const Entry* translation = root.find({"t", "trans", "translation", "translationvector"});
  if (rotation == nullptr || translation == nullptr) return {};
  return pose_from_parts(rotation->numbers, translation->numbers);
}

std::optional<SE3d> pose_between(const Sides& sides) {
  if (const std::optional<SE3d> pose = pose_under(sides[1], {"tcncnm1"})) return pose;
  for (const auto common_from : {body_from_camera, rectified_from_camera}) {
    const std::optional<SE3d> left = common_from(sides[0]), right = common_from(sides[1]);
    if (left && right) return inverse(*right) * *left;
  }
  return {};
}

/// ORB-SLAM describes a rectified pair by one camera and the baseline, or the baseline times fx.
std::optional<StereoPair> rectified_pair(const Entry& root, std::vector<std::string>& notes) {
  const std::optional<double> metres = Scope{root}.number({"stereob"}),
                              pixels = Scope{root}.number({"camerabf"});
  const std::optional<Camera> camera = metres || pixels ? camera_in_document(root, notes) : std::nullopt;
  if (!camera || camera->model != CameraModel::pinhole) return {};
  return StereoPair{*camera, *camera, rectified_mount(metres.value_or(pixels.value_or(0) / camera->fx))};
}

}  // namespace

std::optional<StereoPair> pair_in_documents(const Entry& first, const Entry* second,
                                            std::vector<std::string>& notes) {
  const bool has_own_file = second != nullptr && camera_in_document(*second, notes);
  const std::optional<Sides> sides = has_own_file ? Sides{first, *second} : split_sides(first);
  if (!sides) return second == nullptr ? rectified_pair(first, notes) : std::nullopt;
  const std::optional<Camera> left = camera_in_document((*sides)[0], notes),
                              right = camera_in_document((*sides)[1], notes);
  if (!left || !right) return {};
  std::optional<SE3d> pose = stated_pose(second != nullptr ? *second : first);
  if (!pose) pose = pose_between(*sides);
  return StereoPair{*left, *right, pose};
}

}  // namespace lktrack::io::calibration
