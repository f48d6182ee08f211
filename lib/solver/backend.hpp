#pragma once

// Choosing a solver. solver/solver.hpp has what it does.

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/gpu_choice.hpp"

namespace lktrack::solver {

class Solver;

enum class SolverKind { automatic, cuda, cpu };

struct CudaDevice {
  int index = 0;
  std::string name;
  int compute_capability = 0;  ///< 90 for 9.0.
  std::size_t memory_bytes = 0;
  GpuIdentity identity;
  bool has_watchdog = false;  ///< It drives a display, so a kernel that takes seconds is killed.
};

struct CudaDevices {
  std::vector<CudaDevice> usable;
  std::string why_none;        ///< Set when `usable` is empty: no driver, no GPU, or a build without CUDA.
  bool is_surprising = false;  ///< There is none although a driver is installed, so the user should hear why.
};

CudaDevices list_cuda_devices();

struct SolverSetting {
  GpuChoice gpu;
  /// Hears why `automatic` does not use a GPU that is there, on the solver's thread.
  std::function<void(const std::string&)> warn = [](const std::string&) {};
  /// A DeviceMemoryError is thrown even by `automatic`, for a caller who can make room and start again.
  bool waits_for_memory = false;
};

/// One solver serves one thread. `automatic` takes CUDA if there is a usable GPU, and goes on with the CPU
/// if that fails at any time. `cuda` throws DeviceError instead.
std::shared_ptr<Solver> make_solver(SolverKind kind, const SolverSetting& setting = {});

/// "cpu", or "cuda (NVIDIA H100)".
std::string solver_name(const Solver& solver);

}  // namespace lktrack::solver
