#pragma once

#include "support/scratch_folder.hpp"

namespace lktrack::fuzz {

/// For the readers that take paths.
inline std::filesystem::path saved_as(const char* name, std::string_view bytes) {
  static const test::ScratchFolder folder;
  std::filesystem::remove(folder / name);  // Overwriting a file makes some file systems wait for the disk.
  return folder.write(name, bytes);
}

}  // namespace lktrack::fuzz
