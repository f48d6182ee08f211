#include <csignal>

#include "core/errors.hpp"
#include "support/scratch_folder.hpp"
#include "tracking/kept_variable.hpp"
#include "tracking/tracking_support.hpp"

using namespace lktrack;
using namespace lktrack::test;

namespace {

/// Points the kernel cache to a folder for the length of a scope.
struct CacheFolder {
  explicit CacheFolder(const std::filesystem::path& path) { setenv("LKTRACK_CACHE_DIR", path.c_str(), 1); }
  ~CacheFolder() { unsetenv("LKTRACK_CACHE_DIR"); }
};

}  // namespace

TEST_CASE("a list in the environment that a loader cuts short is whole again afterwards") {
  setenv("LKTRACK_TEST_LIST", "a.so:b.so", 1);
  {
    const KeptVariable kept("LKTRACK_TEST_LIST"), absent("LKTRACK_TEST_ABSENT");
    std::getenv("LKTRACK_TEST_LIST")[4] = '\0';
  }
  CHECK(std::string(std::getenv("LKTRACK_TEST_LIST")) == "a.so:b.so");
}

TEST_CASE("auto prefers a discrete GPU, wherever it is listed") {
  using Type = OpenClDeviceInfo::Type;
  std::vector<OpenClDeviceInfo> devices(3);
  for (int i = 0; i < 3; ++i) devices[i].index = i, devices[i].type = i == 0 ? Type::cpu : Type::gpu;
  devices[1].integrated = true;
  CHECK(choose_opencl_device(devices, "auto").index == 2);
  CHECK(choose_opencl_device(devices, "gpu").index == 2);
  CHECK(choose_opencl_device(devices, "cpu").index == 0);
  CHECK(choose_opencl_device(devices, "1").index == 1);
  devices.resize(1);
  CHECK(choose_opencl_device(devices, "auto").index == 0);
  for (const char* missing : {"gpu", "1"})
    CHECK_THROWS_AS(choose_opencl_device(devices, missing), DeviceError);
  for (const char* invalid : {"", "-1", "1x", "cuda"})
    CHECK_THROWS_AS(choose_opencl_device(devices, invalid), UsageError);
  CHECK_THROWS_AS(choose_opencl_device({}, "auto"), DeviceError);
}

TEST_CASE("starting the drivers leaves the program's signal handlers in place") {
  const sighandler_t own = [](int) {};
  const sighandler_t before_interrupt = std::signal(SIGINT, own),
                     before_hangup = std::signal(SIGHUP, SIG_IGN);
  CHECK(!list_opencl_devices().empty());
  CHECK((std::signal(SIGINT, before_interrupt) == own));
  CHECK((std::signal(SIGHUP, before_hangup) == SIG_IGN));
}

TEST_ON_DEVICES(pool_recycles, "pooled images are recycled and outlive their device", "") {
  const ImageAllocator allocate = TrackerDevice(std::to_string(device->info().index)).allocator();
  GrayImage first = allocate(64, 48);
  const GrayImage second = allocate(64, 48);
  const std::uint8_t* address = first.pixels.get();
  CHECK(second.pixels.get() != address);
  std::fill_n(first.pixels.get(), first.size(), 1);
  first = {};
  CHECK(allocate(64, 48).pixels.get() == address);
}

TEST_ON_DEVICES(cache_is_optional, "a corrupt or unwritable kernel cache changes nothing", "[slow]") {
  const ScratchFolder folder;
  const std::vector<Frame> frames = drifting_waves(2, 80, 60, 1, 0);
  const auto run = [&](const std::filesystem::path& cache) {
    const CacheFolder scope(cache);
    const auto fresh = std::make_shared<TrackerDevice>(std::to_string(device->info().index));
    return track(fresh, seed_grid(80, 60, 25, 30), frames)[1].observations.at(0).x;
  };
  const float expected = run(folder.path());
  CHECK(expected == Approx(26.25).margin(0.05));
  const std::filesystem::path file = std::filesystem::directory_iterator(folder.path())->path();
  const auto written = std::filesystem::last_write_time(file);
  CHECK(run(folder.path()) == expected);
  CHECK(std::filesystem::last_write_time(file) == written);

  const std::string damaged = read_file(file).replace(1000, 200, 200, 'x');
  folder.write(file.filename(), damaged);
  CHECK(run(folder.path()) == expected);
  CHECK((read_file(file) != damaged));
  CHECK(run(file / "below a file") == expected);
}
