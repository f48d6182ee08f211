#pragma once

// How much memory the system lets this process have.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

namespace lktrack::pipeline {

/// Bytes, in each of the ways that a limit counts them.
struct MemoryUse {
  std::int64_t address_space = 0;
  std::int64_t data = 0;      ///< What may be written to.
  std::int64_t resident = 0;  ///< What has been, and so cannot be read from a file again.
};

struct MemoryLimit {
  std::int64_t MemoryUse::*measure;
  std::int64_t bytes;
  std::string_view name;  ///< For messages.
};

MemoryUse memory_use();
std::vector<MemoryLimit> memory_limits();

/// The lowest limit of the process's cgroup (v2 or v1) and of those above it, with the part of the machine's
/// `swap` that it may use. `root` holds `proc` and `sys`.
std::optional<std::int64_t> cgroup_memory_limit(const std::filesystem::path& root, std::int64_t swap);

}  // namespace lktrack::pipeline
