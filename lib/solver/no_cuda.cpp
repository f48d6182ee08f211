#include "core/errors.hpp"
#include "solver/cuda_backend.hpp"

namespace lktrack::solver {

CudaDevices list_cuda_devices() {
  return {{}, "this lktrack was built without the CUDA toolkit"};
}

std::shared_ptr<Solver> make_cuda_solver(const CudaDevice& /*device*/) {
  throw DeviceError(list_cuda_devices().why_none);
}

}  // namespace lktrack::solver
