#include <catch2/catch.hpp>

#include "core/errors.hpp"
#include "solver/bundle_layout.hpp"
#include "solver/cuda_backend.hpp"
#include "solver/fixtures.hpp"

namespace lktrack::test {
namespace {

/// A GPU whose every call fails with this error.
template <class Error>
class FailingGpu final : public Solver {
 public:
  explicit FailingGpu(std::string name) : name_(std::move(name)) {}

  std::string name() const override { return name_; }
  BundleStats adjust(BundleProblem& /*problem*/, const BundleOptions& /*options*/) override { fail(); }
  void refine_poses(PoseProblem& /*problem*/, const PoseOptions& /*options*/) override { fail(); }
  void increment_poses(std::span<SE3d> /*poses*/, std::span<const Vec6d> /*steps*/) override { fail(); }
  void increment_poses(std::span<MatrixPose<double>> /*poses*/, std::span<const Vec6d> /*steps*/,
                       bool /*orthonormalise*/) override {
    fail();
  }
  void add_steps(std::span<double> /*values*/, std::span<const double> /*steps*/) override { fail(); }

 private:
  [[noreturn]] static void fail() { throw Error("the launch timed out"); }

  std::string name_;
};

/// Two GPUs, with the UUIDs 10 and 11.
struct TwoGpus {
  TwoGpus() {
    devices.usable = {{0, "first", 90, 0, {{10}}}, {1, "second", 90, 0, {{11}}}};
    setting.warn = [this](const std::string& line) { warnings.push_back(line); };
  }

  template <class Error = DeviceError>
  std::shared_ptr<Solver> make(SolverKind kind) {
    const auto open = [&](const CudaDevice& device) -> std::shared_ptr<Solver> {
      if (has_context && device.identity.exclusive) throw DeviceError("busy");
      return std::make_shared<FailingGpu<Error>>(device.name);
    };
    return make_solver_on(devices, open, kind, setting);
  }

  CudaDevices devices;
  SolverSetting setting;
  std::vector<std::string> warnings;
  bool has_context = false;
};

TEST_CASE_METHOD(TwoGpus, "the solver takes the tracker's GPU, or else its turn") {
  setting.gpu.opened = []() -> std::optional<GpuUuid> { throw std::logic_error("it need not wait"); };
  setting.gpu.planned = [] { return GpuUuid{11}; };
  CHECK(make(SolverKind::automatic)->name() == "second");
  setting.gpu.turn = 3;
  setting.gpu.planned = [] { return GpuUuid{10}; };
  CHECK(make(SolverKind::cuda)->name() == "first");
  setting.gpu.planned = [] { return GpuUuid{99}; };
  CHECK(make(SolverKind::automatic)->name() == "second");
  CHECK(warnings.empty());
}

TEST_CASE_METHOD(TwoGpus, "a GPU in exclusive-process mode is left to the tracker") {
  devices.usable.resize(1);
  devices.usable[0].identity.exclusive = true;
  CHECK(make(SolverKind::automatic)->name() == "first");  // The tracker is elsewhere.
  setting.gpu.opened = [this] {
    has_context = true;
    return GpuUuid{10};
  };
  CHECK(make(SolverKind::automatic)->name() == "cpu");
  REQUIRE(warnings.size() == 1);
  CHECK(warnings[0].starts_with("solving on the CPU, because first is in exclusive-process mode"));
  CHECK_THROWS_AS(make(SolverKind::cuda), DeviceError);
}

TEST_CASE_METHOD(TwoGpus, "an adjustment that the GPU loses is done again on the CPU") {
  BundleProblem expected = disturbed(true_bundle(handheld_shot(4, 50))), problem = expected;
  CHECK_THROWS_AS(make(SolverKind::cuda)->adjust(problem, {}), DeviceError);
  setting.waits_for_memory = true;
  CHECK_THROWS_AS(make<DeviceMemoryError>(SolverKind::automatic)->adjust(problem, {}), DeviceMemoryError);

  const std::shared_ptr<Solver> solver = make(SolverKind::automatic), cpu = make_solver(SolverKind::cpu);
  for (int round = 0; round < 2; ++round)
    CHECK(solver->adjust(problem, {}).errors == cpu->adjust(expected, {}).errors);
  CHECK(solver->name() == "first and then cpu");
  CHECK(warnings == std::vector<std::string>{"solving on the CPU, because the launch timed out"});
}

TEST_CASE("an adjustment in several launches, as under a watchdog, gives the same bits", "[gpu]") {
  const std::shared_ptr<Solver> whole = cuda_solver_or_skip();
  CudaDevice device = list_cuda_devices().usable.at(0);
  device.has_watchdog = true;
  const std::shared_ptr<Solver> in_pieces = make_cuda_solver(device);
  BundleProblem start = disturbed(true_bundle(handheld_shot(150, 600)));
  start.intrinsics.free = bit(radial_k1);
  for (const LinearSolver linear_solver : {LinearSolver::dense, LinearSolver::pcg}) {
    const BundleOptions options{.linear_solver = linear_solver,
                                .intrinsics_information = linear_solver == LinearSolver::dense};
    BundleProblem first = start, second = start;
    const BundleStats expected = whole->adjust(first, options), stats = in_pieces->adjust(second, options);
    REQUIRE(expected.iterations > 2);
    REQUIRE(lay_out(start, options).pairs.size() > 10'000);  // So each iteration has its own launch.
    CHECK(stats.iterations == expected.iterations);
    CHECK(stats.initial_cost == expected.initial_cost);
    CHECK(stats.final_cost == expected.final_cost);
    CHECK(stats.errors == expected.errors);
    CHECK(stats.intrinsics_information(radial_k1, radial_k1) ==
          expected.intrinsics_information(radial_k1, radial_k1));
  }
}

}  // namespace
}  // namespace lktrack::test
