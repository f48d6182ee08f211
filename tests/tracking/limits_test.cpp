#include "tracking/limits.hpp"

#include "core/errors.hpp"
#include "tracking/opencl.hpp"
#include "tracking/plan.hpp"
#include "tracking/tracking_support.hpp"

using namespace lktrack;
using namespace lktrack::test;

namespace {

std::vector<std::array<float, 3>> positions_on(const Device& device) {
  std::vector<std::array<float, 3>> positions;
  for (const FrameTracks& frame : track(device, {}, drifting_waves(8, 320, 240, 3, 1))) {
    for (const Observation& seen : frame.observations)
      positions.push_back({static_cast<float>(seen.track_id), seen.x, seen.y});
  }
  return positions;
}

}  // namespace

TEST_CASE("the kernels are shaped to a device's work-groups and local memory") {
  const auto shape = [](std::size_t group, std::uint64_t local_memory, bool cpu) {
    const KernelShape fitted = fit_shape({.group = group, .local_memory = local_memory}, cpu);
    return std::array{fitted.vector, fitted.group, fitted.tile_height};
  };
  CHECK(shape(1024, 48 << 10, false) == std::array{1, 256, 16});
  CHECK(shape(192, 16 << 10, false) == std::array{1, 128, 8});
  CHECK(shape(32, 8 << 10, false) == std::array{1, 32, 4});
  CHECK(shape(12, 32 << 10, false) == std::array{8, 1, 16});
  CHECK(shape(4096, 1 << 20, true) == std::array{8, 1, 16});
}

TEST_CASE("runs of frames are shortened to a device's memory") {
  const Settings settings = plan_settings({}, 1920, 1080);
  const auto run_length = [&](std::uint64_t allocation, std::uint64_t memory) {
    return fit_run_length({.allocation = allocation << 20, .memory = memory << 20}, settings, 16, "small");
  };
  CHECK(run_length(128, 512) == 16);
  CHECK(run_length(64, 64) == 5);
  CHECK_THROWS_AS(run_length(32, 512), DeviceError);
  CHECK_THROWS_AS(run_length(40, 40), DeviceError);
}

TEST_CASE("a device that cuts long loops short is refused many points") {
  const DeviceLimits limits{.allocation = 1 << 30, .memory = 1 << 30, .loop_turns = 65'535};
  CHECK(fit_run_length(limits, plan_settings({}, 1920, 1080), 4, "llvmpipe") == 4);
  CHECK_THROWS_AS(fit_run_length(limits, plan_settings({.max_features = 5000}, 1920, 1080), 4, "llvmpipe"),
                  DeviceError);
}

TEST_CASE("lower limits leave a GPU's tracks as they are", "[gpu]") {
  const Device device = open_device("gpu");
  const auto expected = positions_on(device);
  REQUIRE(expected.size() > 1000);
  for (const auto& [group, local_memory] : {std::pair(128, 16 << 10), std::pair(32, 8 << 10)}) {
    device->impl().limits = {static_cast<std::size_t>(group), static_cast<std::uint64_t>(local_memory),
                             7 << 20, 9 << 20};
    CHECK((positions_on(device) == expected));
  }
  device->impl().limits.local_memory = 1024;
  CHECK_THROWS_AS(positions_on(device), DeviceError);
}
