#pragma once

#include <sched.h>

#include <algorithm>
#include <climits>
#include <fstream>

namespace lktrack {
inline namespace core {

/// The cores' worth of time that a container may spend (cgroup v2 or v1), rounded up, or INT_MAX.
inline int cpu_quota() {
  long long quota = 0, period = 0;
  if (!(std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period)) {
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_quota_us") >> quota;
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return INT_MAX;
  return static_cast<int>(std::min<long long>((quota + period - 1) / period, INT_MAX));
}

/// The cores that this process may run on: those of its affinity mask, but no more than its quota.
inline int usable_cores() {
  static const int quota = cpu_quota();
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? std::min(CPU_COUNT(&cores), quota) : 1;
}

}  // namespace core
}  // namespace lktrack
