#pragma once

// Choosing a solver. solver/solver.hpp has what it does.

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

namespace lktrack::solver {

class Solver;

enum class SolverKind { automatic, cuda, cpu };

struct CudaDevice {
  int index = 0;
  std::string name;
  int compute_capability = 0;  ///< 90 for 9.0.
  std::size_t memory_bytes = 0;
};

struct CudaDevices {
  std::vector<CudaDevice> usable;
  std::string why_none;  ///< Set when `usable` is empty: no driver, no GPU, or a build without CUDA.
};

CudaDevices list_cuda_devices();

/// One solver serves one thread. `automatic` takes CUDA if there is a usable GPU; `cuda` without one throws
/// DeviceError. `gpu` counts through the usable GPUs and wraps around.
std::shared_ptr<Solver> make_solver(SolverKind kind, int gpu = 0);

/// "cpu", or "cuda (NVIDIA H100)".
std::string solver_name(const Solver& solver);

}  // namespace lktrack::solver
