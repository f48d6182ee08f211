// Bundle adjustment beside Ceres: the time to come within 0.1% of its final cost.
//
//   bal_benchmark PROBLEM.txt...

#include <algorithm>
#include <chrono>
#include <cstdio>

#include "bal.hpp"
#include "solver/solver.hpp"

namespace {

using namespace lktrack;

constexpr int max_iterations = 100;

void measure_solver(solver::Solver& solver, const solver::BundleProblem& start,
                    const test::CeresResult& ceres) {
  const auto solve = [&](int iterations) {
    solver::BundleProblem problem = start;
    const auto begin = std::chrono::steady_clock::now();
    const solver::BundleStats stats = solver.adjust(problem, {.max_iterations = iterations});
    return std::pair(stats, std::chrono::duration<double>(std::chrono::steady_clock::now() - begin).count());
  };
  const auto report = [&](const char* goal, int iterations) {
    std::array runs{solve(iterations), solve(iterations), solve(iterations)};
    std::sort(runs.begin(), runs.end(), [](const auto& a, const auto& b) { return a.second < b.second; });
    const auto& [stats, seconds] = runs[1];
    std::printf("  %s, %s: cost %.7g (%+.4f%%), %d iterations, %.1f ms, %.1fx Ceres\n", solver.name().c_str(),
                goal, stats.final_cost, 100 * (stats.final_cost / ceres.final_cost - 1), stats.iterations,
                1e3 * seconds, ceres.seconds / seconds);
    return stats.iterations;
  };
  const int converged = report("to convergence", max_iterations);
  int enough = 1;
  while (enough < converged && solve(enough).first.final_cost > 1.001 * ceres.final_cost) ++enough;
  report("to within 0.1%", enough);
}

}  // namespace

int main(int argc, char** argv) try {
  for (int i = 1; i < argc; ++i) {
    const test::BalProblem bal = test::read_bal(argv[i]);
    const test::CeresResult ceres = test::solve_with_ceres(bal);
    std::printf("%s\n  Ceres: cost %.7g, %d iterations, %.1f ms\n", argv[i], ceres.final_cost,
                ceres.iterations, 1e3 * ceres.seconds);
    measure_solver(*solver::make_solver(solver::SolverKind::cpu), test::to_bundle(bal), ceres);
    if (!solver::list_cuda_devices().usable.empty())
      measure_solver(*solver::make_solver(solver::SolverKind::cuda), test::to_bundle(bal), ceres);
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
