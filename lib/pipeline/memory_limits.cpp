#include "pipeline/memory_limits.hpp"

#include <sys/resource.h>
#include <sys/sysinfo.h>

#include <algorithm>
#include <fstream>
#include <string>

namespace lktrack::pipeline {
namespace {

/// cgroup v1 gives a number just under 2⁶³ for no limit.
constexpr std::int64_t no_memory_limit = std::int64_t{1} << 60;

/// Of the files of this name in a group's folder and in those above it. A container sees only the top one.
std::int64_t lowest_limit(std::filesystem::path folder, const std::filesystem::path& group,
                          const char* name) {
  const auto read = [&] {
    std::int64_t bytes = 0;
    return std::ifstream(folder / name) >> bytes ? std::min(bytes, no_memory_limit) : no_memory_limit;
  };
  std::int64_t lowest = read();
  for (const std::filesystem::path& part : group.relative_path()) {
    folder /= part;
    lowest = std::min(lowest, read());
  }
  return lowest;
}

}  // namespace

MemoryUse memory_use() {
  MemoryUse use;
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    const auto bytes = [&] { return 1024 * std::stoll(line.substr(line.find(':') + 1)); };
    if (line.starts_with("VmSize:")) use.address_space = bytes();
    if (line.starts_with("VmData:")) use.data = bytes();
    if (line.starts_with("RssAnon:")) use.resident = bytes();
  }
  return use;
}

std::optional<std::int64_t> cgroup_memory_limit(const std::filesystem::path& root, std::int64_t swap) {
  const std::filesystem::path v2 = root / "sys/fs/cgroup", v1 = v2 / "memory";
  std::int64_t limit = no_memory_limit;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, group; std::getline(groups, id, ':') &&
                                           std::getline(groups, controllers, ':') &&
                                           std::getline(groups, group);) {
    if (controllers.empty()) {
      const std::int64_t allowed_swap = std::min(swap, lowest_limit(v2, group, "memory.swap.max"));
      limit = std::min(limit, lowest_limit(v2, group, "memory.max") + allowed_swap);
    } else if (controllers == "memory") {
      limit = std::min({limit, lowest_limit(v1, group, "memory.limit_in_bytes") + swap,
                        lowest_limit(v1, group, "memory.memsw.limit_in_bytes")});
    }
  }
  return limit < no_memory_limit ? std::optional(limit) : std::nullopt;
}

std::vector<MemoryLimit> memory_limits() {
  std::vector<MemoryLimit> limits;
  const auto add = [&](auto resource, std::int64_t MemoryUse::*measure, std::string_view name) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0 && limit.rlim_cur < no_memory_limit)
      limits.push_back({measure, static_cast<std::int64_t>(limit.rlim_cur), name});
  };
  add(RLIMIT_AS, &MemoryUse::address_space, "`ulimit -v`");
  add(RLIMIT_DATA, &MemoryUse::data, "`ulimit -d`");
  struct sysinfo machine {};
  if (sysinfo(&machine) != 0) return limits;
  const auto swap = static_cast<std::int64_t>(machine.totalswap * machine.mem_unit);
  if (const std::optional<std::int64_t> bytes = cgroup_memory_limit("/", swap))
    limits.push_back({&MemoryUse::resident, *bytes, "the container or cgroup"});
  limits.push_back({&MemoryUse::resident,
                    static_cast<std::int64_t>(machine.totalram * machine.mem_unit) + swap, "this machine"});
  return limits;
}

}  // namespace lktrack::pipeline
