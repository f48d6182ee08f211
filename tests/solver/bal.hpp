#pragma once

// Problems in the form of "Bundle Adjustment in the Large", for lktrack's solver and for Ceres.

#include <array>
#include <string>

#include "solver/bundle_problem.hpp"

namespace lktrack::test {

using namespace solver;

struct BalProblem {
  struct Measurement {
    int camera = 0;
    int point = 0;
    double x = 0;
    double y = 0;
  };
  /// Rotation vector, translation, focal length, k1, k2. These cameras look down −z.
  std::vector<std::array<double, 9>> cameras;
  std::vector<std::array<double, 3>> points;
  std::vector<Measurement> measurements;
};

BalProblem read_bal(const std::string& path);

BundleProblem to_bundle(const BalProblem& bal);

struct CeresResult {
  double final_cost = 0;
  int iterations = 0;
  double seconds = 0;
};

/// With the dense Schur solver on all cores, and otherwise Ceres's defaults.
CeresResult solve_with_ceres(BalProblem bal);

}  // namespace lktrack::test
