#include <catch2/catch.hpp>

#include "core/errors.hpp"
#include "pipeline/memory_claim.hpp"
#include "support/has_message.hpp"
#include "support/scratch_folder.hpp"

namespace lktrack::test {

TEST_CASE("a cgroup's memory limit is the lowest on its path, with the swap that it may use") {
  const ScratchFolder root;
  const auto write = [&](const std::filesystem::path& name, const char* text) {
    std::filesystem::create_directories((root / name).parent_path());
    root.write(name, text);
  };
  const auto limit = [&](std::int64_t swap) {
    return pipeline::cgroup_memory_limit(root.path(), swap).value_or(-1);
  };
  CHECK(limit(0) == -1);

  write("proc/self/cgroup", "0::/jobs/one\n");
  write("sys/fs/cgroup/jobs/one/memory.max", "max\n");
  CHECK(limit(50) == -1);
  write("sys/fs/cgroup/jobs/memory.max", "900\n");
  CHECK(limit(50) == 950);
  write("sys/fs/cgroup/jobs/one/memory.swap.max", "0\n");
  CHECK(limit(50) == 900);

  write("proc/self/cgroup", "5:cpu,cpuacct:/\n4:memory:/docker/unseen\n0::/\n");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  CHECK(limit(50) == -1);
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "700\n");
  write("sys/fs/cgroup/memory/memory.memsw.limit_in_bytes", "720\n");
  CHECK((limit(0) == 700 && limit(50) == 720));
}

TEST_CASE("frames are refused over a cgroup's limit, and wait for others that hold the room") {
  using pipeline::MemoryClaim;
  const pipeline::JobOptions options;
  pipeline::JobHooks hooks;
  hooks.waits_for_memory = true;
  const auto cgroup = [](std::int64_t bytes) {
    return std::vector<pipeline::MemoryLimit>{{&pipeline::MemoryUse::resident, bytes, "the cgroup"}};
  };
  const MemoryClaim::Frames frames{"clip.mp4", 640, 480, 100, 60'000'000'000};
  CHECK_THROWS_MATCHES(MemoryClaim(options, hooks, cgroup(100'000'000)).take(frames), DeviceError,
                       has_message("MB of memory, but the cgroup allows 100 MB"));

  const auto room_for_one = cgroup(100'000'000'000);
  {
    MemoryClaim first(options, hooks, room_for_one);
    CHECK(first.take(frames, 1000) == 1000);
    CHECK_THROWS_AS(MemoryClaim(options, hooks, room_for_one).take(frames), DeviceMemoryError);
  }
  const std::int64_t granted = MemoryClaim(options, hooks, room_for_one).take(frames, 50'000'000'000);
  CHECK((granted > 0 && granted < 20'000'000'000));
}

}  // namespace lktrack::test
