// Stands in until lib/odometry has a library, so that --no-solve can be used.
#include "core/errors.hpp"
#include "odometry/odometry.hpp"
namespace lktrack {
class Odometry::Impl {};
Odometry::Odometry(const OdometryOptions&, std::shared_ptr<Solver>) {}
Odometry::~Odometry() = default;
void Odometry::add(const FrameTracks&) {}
Solution Odometry::finish() {
  return {};
}
[[gnu::weak]] CudaDevices list_cuda_devices() {
  return {{}, "this build has no solver"};
}
[[gnu::weak]] std::shared_ptr<Solver> make_solver(SolverKind, int) {
  throw DeviceError("this build has no solver; use --no-solve");
}
[[gnu::weak]] std::string solver_name(const Solver&) {
  return {};
}
}  // namespace lktrack
