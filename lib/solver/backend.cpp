#include <algorithm>

#include "core/errors.hpp"
#include "solver/cpu/cpu_solver.hpp"
#include "solver/cuda_backend.hpp"

namespace lktrack::solver {
namespace {

/// Starts on a GPU, and moves to the CPU when that fails. A call that fails has not touched its problem,
/// so it is simply made again.
class FallbackSolver final : public Solver {
 public:
  FallbackSolver(const std::function<std::shared_ptr<Solver>()>& open, SolverSetting setting)
      : setting_(std::move(setting)) {
    try {
      gpu_ = open();
    } catch (const DeviceError& error) {
      leave_gpu(error);
    }
  }

  std::string name() const override { return gpu_ ? gpu_->name() : former_ + cpu_.name(); }

  BundleStats adjust(BundleProblem& problem, const BundleOptions& options) override {
    return call([&](Solver& solver) { return solver.adjust(problem, options); });
  }
  void refine_poses(PoseProblem& problem, const PoseOptions& options) override {
    call([&](Solver& solver) { solver.refine_poses(problem, options); });
  }
  void increment_poses(std::span<SE3d> poses, std::span<const Vec6d> steps) override {
    call([&](Solver& solver) { solver.increment_poses(poses, steps); });
  }
  void increment_poses(std::span<MatrixPose<double>> poses, std::span<const Vec6d> steps,
                       bool orthonormalise) override {
    call([&](Solver& solver) { solver.increment_poses(poses, steps, orthonormalise); });
  }
  void add_steps(std::span<double> values, std::span<const double> steps) override {
    call([&](Solver& solver) { solver.add_steps(values, steps); });
  }

 private:
  template <class Work>
  std::invoke_result_t<Work, Solver&> call(const Work& work) {
    try {
      if (gpu_) return work(*gpu_);
    } catch (const DeviceError& error) {
      leave_gpu(error);
    }
    return work(cpu_);
  }

  /// Call it while `error` is being handled.
  void leave_gpu(const DeviceError& error) {
    if (setting_.waits_for_memory && dynamic_cast<const DeviceMemoryError*>(&error) != nullptr) throw;
    setting_.warn(std::string("solving on the CPU, because ") + error.what());
    if (gpu_) former_ = gpu_->name() + " and then ";
    gpu_.reset();
  }

  SolverSetting setting_;
  std::shared_ptr<Solver> gpu_;
  CpuSolver cpu_;
  std::string former_;
};

}  // namespace

std::shared_ptr<Solver> make_solver_on(const CudaDevices& devices,
                                       const std::function<std::shared_ptr<Solver>(const CudaDevice&)>& open,
                                       SolverKind kind, const SolverSetting& setting) {
  if (devices.usable.empty()) {
    if (kind == SolverKind::cuda)
      throw DeviceError("--solver cuda: " + devices.why_none + "; use --solver cpu");
    if (devices.is_surprising) setting.warn("solving on the CPU, because " + devices.why_none);
    return std::make_shared<CpuSolver>();
  }
  std::vector<GpuIdentity> gpus(devices.usable.size());
  std::ranges::transform(devices.usable, gpus.begin(), &CudaDevice::identity);
  const CudaDevice& device = devices.usable[setting.gpu.pick(gpus)];
  const auto open_chosen = [&] {
    try {
      return open(device);
    } catch (const DeviceError&) {
      if (!device.identity.exclusive) throw;
      throw DeviceError(device.name +
                        " is in exclusive-process mode, and the tracker or another program has its one "
                        "context; use --solver cpu or --tracker cpu");
    }
  };
  return kind == SolverKind::cuda ? open_chosen() : std::make_shared<FallbackSolver>(open_chosen, setting);
}

std::shared_ptr<Solver> make_solver(SolverKind kind, const SolverSetting& setting) {
  if (kind == SolverKind::cpu) return std::make_shared<CpuSolver>();
  return make_solver_on(list_cuda_devices(), make_cuda_solver, kind, setting);
}

std::string solver_name(const Solver& solver) {
  return solver.name();
}

}  // namespace lktrack::solver
