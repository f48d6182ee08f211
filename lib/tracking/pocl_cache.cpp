#include "tracking/pocl_cache.hpp"

#include <fmt/format.h>
#include <glob.h>
#include <link.h>
#include <sys/statvfs.h>

#include <array>
#include <cstring>
#include <fstream>
#include <vector>

#include "tracking/cache_folders.hpp"

namespace lktrack::tracking {
namespace {

namespace fs = std::filesystem;

bool suits_pocl(const fs::path& folder) {
  struct statvfs volume {};
  return make_writable_folder(folder) && statvfs(folder.c_str(), &volume) == 0 &&
         (volume.f_flag & ST_NOEXEC) == 0;
}

/// It is removed when the process ends. Empty if it cannot be made.
fs::path make_temporary_folder(const fs::path& parent) {
  static std::string name = parent / "lktrack-kernels-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) return {};
  const auto remove = [] {
    std::error_code ignored;
    fs::remove_all(name, ignored);
  };
  std::atexit(remove);
  std::at_quick_exit(remove);
  return name;
}

PoclCache choose_pocl_cache() {
  fs::path usual = from_environment("POCL_CACHE_DIR");
  if (usual.empty()) usual = user_cache("pocl/kcache");
  if (usual.empty()) usual = "/tmp/pocl/kcache";
  if (suits_pocl(usual)) return {usual, ""};
  const fs::path temporary = from_environment("TMPDIR").empty() ? "/tmp" : from_environment("TMPDIR");
  fs::path other = own_cache().empty() ? "" : own_cache() / "pocl";
  if (!suits_pocl(other)) other = make_temporary_folder(temporary);
  if (!suits_pocl(other)) {
    return {"", fmt::format(
                    "PoCL is installed, but it needs a folder where it can write and run its kernels, and "
                    "neither {} nor {} is one; set LKTRACK_CACHE_DIR or TMPDIR to such a folder",
                    usual.string(), temporary.string())};
  }
  setenv("POCL_CACHE_DIR", other.c_str(), 1);
  return {other, ""};
}

/// `pattern` is a shell's, and the folder's name is not.
std::vector<fs::path> paths_like(const fs::path& folder, const char* pattern) {
  std::string escaped;
  for (const char c : folder.string()) escaped += c == '/' ? "/" : std::string{'\\', c};
  glob_t found{};
  glob((escaped + "/" + pattern).c_str(), GLOB_NOSORT, nullptr, &found);
  std::vector<fs::path> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

/// The table of sections comes last.
bool is_whole_library(std::ifstream& file, std::uintmax_t size) {
  ElfW(Ehdr) header{};
  return file.read(reinterpret_cast<char*>(&header), sizeof header) &&
         std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
         header.e_shoff + std::uintmax_t{header.e_shnum} * header.e_shentsize <= size;
}

/// After its signature, LLVM bitcode is a row of blocks. A block's second word counts those that follow.
bool is_whole_bitcode(std::ifstream& file, std::uintmax_t size) {
  std::uintmax_t end = 4;
  std::array<std::uint32_t, 2> head{};
  while (
      file.seekg(static_cast<std::streamoff>(end)).read(reinterpret_cast<char*>(head.data()), sizeof head) &&
      head[1] > 0) {
    end += sizeof head + std::uintmax_t{4} * head[1];
  }
  return end > 4 && end == size;
}

}  // namespace

void PoclCache::clean() const {
  std::error_code ignored;
  for (const fs::path& file : paths_like(folder, "tempfile_??????")) {
    if (file_size(file, ignored) == 0) remove(file, ignored);
  }
  const auto remove_unless = [&](const auto& is_whole, const std::vector<fs::path>& files) {
    for (const fs::path& path : files) {
      std::ifstream file(path, std::ios::binary);
      if (file && !is_whole(file, file_size(path, ignored))) remove(path, ignored);
    }
  };
  // Other programs share the cache. lktrack's own entries are known by one of their kernels.
  for (const fs::path& kernel : paths_like(folder, "*/*/import_frame")) {
    remove_unless(is_whole_bitcode, paths_like(kernel.parent_path(), "program.bc"));
    remove_unless(is_whole_library, paths_like(kernel.parent_path(), "*/*/*.so"));
  }
}

const PoclCache& pocl_cache() {
  static const PoclCache cache = choose_pocl_cache();
  return cache;
}

}  // namespace lktrack::tracking
