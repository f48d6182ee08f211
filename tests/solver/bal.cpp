#include "bal.hpp"

#include <ceres/autodiff_cost_function.h>
#include <ceres/problem.h>
#include <ceres/rotation.h>
#include <ceres/solver.h>

#include <algorithm>
#include <fstream>
#include <thread>

namespace lktrack::test {
namespace {

struct BalError {
  BalProblem::Measurement seen;

  template <class T>
  bool operator()(const T* camera, const T* point, T* error) const {
    std::array<T, 3> local;
    ceres::AngleAxisRotatePoint(camera, point, local.data());
    for (int axis = 0; axis < 3; ++axis) local[axis] += camera[3 + axis];
    const T u = -local[0] / local[2], v = -local[1] / local[2], r2 = u * u + v * v;
    const T gain = camera[6] + camera[6] * (camera[7] + camera[8] * r2) * r2;
    error[0] = gain * u - seen.x;
    error[1] = gain * v - seen.y;
    return true;
  }
};

}  // namespace

BalProblem read_bal(const std::string& path) {
  std::ifstream file(path);
  std::size_t cameras = 0, points = 0, measurements = 0;
  file >> cameras >> points >> measurements;
  BalProblem bal;
  bal.cameras.resize(cameras);
  bal.points.resize(points);
  bal.measurements.resize(measurements);
  for (auto& seen : bal.measurements) file >> seen.camera >> seen.point >> seen.x >> seen.y;
  for (auto& camera : bal.cameras) {
    for (double& value : camera) file >> value;
  }
  for (auto& point : bal.points) file >> point[0] >> point[1] >> point[2];
  if (!file) throw std::runtime_error(path + " is not a whole BAL problem");
  return bal;
}

BundleProblem to_bundle(const BalProblem& bal) {
  BundleProblem problem;
  problem.intrinsics.camera = {CameraModel::opencv, 0, 0, 1, 1, 0, 0};
  const SE3d half_turn_about_x{{0, 1, 0, 0}, {}};
  for (const auto& c : bal.cameras) {
    const SE3d pose{from_rotation_vector(Vec3d{c[0], c[1], c[2]}), {c[3], c[4], c[5]}};
    problem.frames.push_back({half_turn_about_x * pose, {c[6] - 1, c[7], c[8]}, free_pose | free_own_lens});
  }
  std::vector<std::vector<BundleObservation>> tracks(bal.points.size());
  for (const auto& seen : bal.measurements) {
    tracks[seen.point].push_back({seen.camera, static_cast<float>(seen.x), static_cast<float>(-seen.y)});
  }
  for (std::size_t point = 0; point < tracks.size(); ++point) {
    auto& track = tracks[point];
    if (track.empty()) continue;
    std::sort(track.begin(), track.end(), [](const auto& a, const auto& b) { return a.frame < b.frame; });
    const auto& [x, y, z] = bal.points[point];
    const Vec3d local = problem.frames[track[0].frame].cam_from_world * Vec3d{x, y, z};
    problem.observations.insert(problem.observations.end(), track.begin(), track.end());
    problem.close_point({{local[0] / local[2], local[1] / local[2], 1}, 1 / local[2], track[0].frame});
  }
  return problem;
}

CeresResult solve_with_ceres(BalProblem bal) {
  ceres::Problem problem;
  for (const auto& seen : bal.measurements) {
    problem.AddResidualBlock(new ceres::AutoDiffCostFunction<BalError, 2, 9, 3>(new BalError{seen}), nullptr,
                             bal.cameras[seen.camera].data(), bal.points[seen.point].data());
  }
  ceres::Solver::Options options;
  options.linear_solver_type = ceres::DENSE_SCHUR;
  options.num_threads = static_cast<int>(std::thread::hardware_concurrency());
  options.logging_type = ceres::SILENT;
  ceres::Solver::Summary summary;
  ceres::Solve(options, &problem, &summary);
  return {summary.final_cost, static_cast<int>(summary.iterations.size()), summary.total_time_in_seconds};
}

}  // namespace lktrack::test
