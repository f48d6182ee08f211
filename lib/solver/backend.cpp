#include "core/errors.hpp"
#include "solver/cpu/cpu_solver.hpp"
#include "solver/cuda_backend.hpp"

namespace lktrack::solver {

std::shared_ptr<Solver> make_solver(SolverKind kind, int gpu) {
  if (kind == SolverKind::cpu) return std::make_shared<CpuSolver>();
  const CudaDevices devices = list_cuda_devices();
  if (!devices.usable.empty()) return make_cuda_solver(devices.usable[gpu % devices.usable.size()]);
  if (kind == SolverKind::cuda)
    throw DeviceError("--solver cuda: " + devices.why_none + "; use --solver cpu");
  return std::make_shared<CpuSolver>();
}

std::string solver_name(const Solver& solver) {
  return solver.name();
}

}  // namespace lktrack::solver
