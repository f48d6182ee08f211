#include "geometry/pose_graph.hpp"

#include <Eigen/SparseCholesky>

namespace lktrack::geometry {
namespace {

constexpr int similarity_size = 7;
constexpr int pose_graph_iterations = 12;
/// A graph of so many cameras is costly to factor. After a small step it keeps its factors, which hardly
/// change.
constexpr int costly_cameras = 500;
constexpr double small_step = 0.05;

using Step7 = Vector<double, similarity_size>;  // (ω, τ, ln s)
using Block7 = Matrix<double, similarity_size, similarity_size>;

Sim3d similarity_of(const Step7& step) {
  return {from_rotation_vector(step.block<3, 1>(0, 0)), step.block<3, 1>(3, 0), std::exp(step[6])};
}

/// How a small step changes when it is taken on the other side of x: x·step = (adjoint·step)·x.
Block7 similarity_adjoint(const Sim3d& x) {
  const Mat3d rotation = to_matrix3(x.rotation);
  Block7 result = Block7::identity();
  result.set_block(0, 0, rotation);
  result.set_block(3, 0, skew(x.translation) * rotation);
  result.set_block(3, 3, x.scale * rotation);
  result.set_block(3, 6, -x.translation);
  return result;
}

struct NormalEquations {
  std::vector<Eigen::Triplet<double>> hessian;
  Eigen::VectorXd gradient;

  void add_block(int row, int col, const Block7& block) {
    for (int i = 0; i < similarity_size; ++i) {
      for (int j = 0; j < similarity_size; ++j) {
        hessian.emplace_back(similarity_size * row + i, similarity_size * col + j, block(i, j));
      }
    }
  }

  /// The error is a·b⁻¹·measured⁻¹, near the identity, and each camera takes its step on the left.
  void add_edge(const PoseGraphEdge& edge, const std::vector<Sim3d>& cam_from_world) {
    const Sim3d a_from_b = cam_from_world[edge.a] * inverse(cam_from_world[edge.b]);
    const Sim3d error = a_from_b * inverse(edge.a_from_b);
    Step7 residual;
    residual.set_block(0, 0, to_rotation_vector(error.rotation));
    residual.set_block(3, 0, error.translation);
    residual[6] = std::log(error.scale);
    // A monocular map holds its orientation better than its position, and its scale worst.
    Block7 weight;
    for (int i = 0; i < similarity_size; ++i) weight(i, i) = i < 3 ? 4 : i < 6 ? edge.rho * edge.rho : 0.05;
    const std::pair<int, Block7> sides[] = {{edge.a, Block7::identity()},
                                            {edge.b, -similarity_adjoint(a_from_b)}};
    for (const auto& [row, row_jacobian] : sides) {
      const Block7 weighted = transpose(row_jacobian) * weight;
      const Step7 pull = weighted * residual;
      for (int i = 0; i < similarity_size; ++i) gradient[similarity_size * row + i] += pull[i];
      for (const auto& [col, col_jacobian] : sides) {
        if (col <= row) add_block(row, col, weighted * col_jacobian);
      }
    }
  }
};

}  // namespace

void optimise_pose_graph(std::vector<Sim3d>& cam_from_world, const std::vector<PoseGraphEdge>& edges,
                         int fixed) {
  const int cameras = static_cast<int>(cam_from_world.size()), unknowns = similarity_size * cameras;
  Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> cholesky;
  double last_step = HUGE_VAL;
  for (int iteration = 0; iteration < pose_graph_iterations; ++iteration) {
    NormalEquations equations{{}, Eigen::VectorXd::Zero(unknowns)};
    for (const PoseGraphEdge& edge : edges) equations.add_edge(edge, cam_from_world);
    if (cameras < costly_cameras || last_step > small_step) {
      for (int i = 0; i < unknowns; ++i)
        equations.hessian.emplace_back(i, i, i / similarity_size == fixed ? 1e12 : 1e-10);
      Eigen::SparseMatrix<double> hessian(unknowns, unknowns);
      hessian.setFromTriplets(equations.hessian.begin(), equations.hessian.end());
      if (cholesky.compute(hessian).info() != Eigen::Success) return;
    }
    const Eigen::VectorXd steps = cholesky.solve(-equations.gradient);
    if (!steps.allFinite()) return;
    for (int camera = 0; camera < cameras; ++camera) {
      Step7 step;
      std::copy_n(steps.data() + similarity_size * camera, similarity_size, step.values);
      if (camera != fixed) cam_from_world[camera] = similarity_of(step) * cam_from_world[camera];
    }
    last_step = steps.lpNorm<Eigen::Infinity>();
    if (last_step < 1e-4) return;
  }
}

}  // namespace lktrack::geometry
