#include "renderer/stereo.hpp"

#include <fmt/os.h>
#include <fmt/ranges.h>

#include "math/rotation.hpp"

namespace lktrack::render {

RigCamera right_camera(const Camera& left, double baseline, bool is_rectified) {
  if (is_rectified) return {left, {{}, {-baseline, 0, 0}}};
  Camera camera = left;
  camera.fx *= 1.02;
  camera.fy *= 1.02;
  camera.cx += 0.01 * camera.width;
  camera.cy -= 0.015 * camera.height;
  const SE3d left_from_right{from_rotation_vector(Vec3d{0.015, -0.03, 0.02}),
                             baseline * normalized(Vec3d{1, 0.03, -0.05})};
  return {camera, inverse(left_from_right)};
}

Clip right_clip(Clip left, const RigCamera& right, double lead) {
  left.camera = right.camera;
  left.sensor = 1;
  for (Shot& shot : left.shots) {
    shot.path = [path = shot.path, mount = inverse(right.cam_from_body),
                 delay = lead / left.fps](double seconds) { return path(seconds + delay) * mount; };
  }
  return left;
}

void write_camchain(const Camera& left, const RigCamera& right, const std::filesystem::path& path) {
  auto file = fmt::output_file(path.string());
  for (const auto& [name, camera] : {std::pair("cam0", left), {"cam1", right.camera}}) {
    file.print("{}:\n  camera_model: pinhole\n  intrinsics: [{}, {}, {}, {}]\n  resolution: [{}, {}]\n", name,
               camera.fx, camera.fy, camera.cx, camera.cy, camera.width, camera.height);
    file.print("  distortion_model: {}\n  distortion_coeffs: [{}]\n",
               camera.model == CameraModel::fisheye ? "equidistant" : "radtan",
               fmt::join(camera.distortion, camera.distortion + 4, ", "));
  }
  file.print("  T_cn_cnm1:\n");
  const auto matrix = to_matrix4(right.cam_from_body);
  for (int row = 0; row < 4; ++row)
    file.print("  - [{}]\n", fmt::join(matrix.block<1, 4>(row, 0).values, ", "));
}

}  // namespace lktrack::render
