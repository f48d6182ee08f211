#pragma once

// make_cuda_solver and list_cuda_devices are defined in cuda/, or in no_cuda.cpp when the toolkit is missing.

#include "solver/backend.hpp"

namespace lktrack::solver {

/// Throws DeviceError if the device cannot be used.
std::shared_ptr<Solver> make_cuda_solver(const CudaDevice& device);

/// make_solver for `automatic` and `cuda`, with these devices and this way to open one.
std::shared_ptr<Solver> make_solver_on(const CudaDevices& devices,
                                       const std::function<std::shared_ptr<Solver>(const CudaDevice&)>& open,
                                       SolverKind kind, const SolverSetting& setting);

}  // namespace lktrack::solver
