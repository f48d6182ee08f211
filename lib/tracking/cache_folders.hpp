#pragma once

#include <unistd.h>

#include <cstdlib>
#include <filesystem>

namespace lktrack::tracking {

inline std::filesystem::path from_environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

/// Empty if the user has no home.
inline std::filesystem::path user_cache(const char* program) {
  if (const auto base = from_environment("XDG_CACHE_HOME"); !base.empty()) return base / program;
  if (const auto home = from_environment("HOME"); !home.empty()) return home / ".cache" / program;
  return {};
}

/// Where lktrack keeps compiled kernels. It may be empty.
inline std::filesystem::path own_cache() {
  const std::filesystem::path chosen = from_environment("LKTRACK_CACHE_DIR");
  return chosen.empty() ? user_cache("lktrack") : chosen;
}

inline bool make_writable_folder(const std::filesystem::path& folder) {
  std::error_code ignored;
  create_directories(folder, ignored);
  return is_directory(folder, ignored) && access(folder.c_str(), W_OK) == 0;
}

}  // namespace lktrack::tracking
