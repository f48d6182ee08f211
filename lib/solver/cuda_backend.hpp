#pragma once

// Defined in cuda/, or in no_cuda.cpp when the toolkit is missing. So is list_cuda_devices.

#include "solver/backend.hpp"

namespace lktrack::solver {

/// Throws DeviceError if the device cannot be used.
std::shared_ptr<Solver> make_cuda_solver(const CudaDevice& device);

}  // namespace lktrack::solver
