#pragma once

// PoCL runs each kernel from a shared library in a cache of its own, and trusts whatever it finds there.

#include <filesystem>
#include <string>

namespace lktrack::tracking {

struct PoclCache {
  std::filesystem::path folder;  ///< Empty if there is none that PoCL could use.
  std::string problem;           ///< Why not, and the way out.

  /// Removes the empty file that PoCL leaves when it starts, and those of lktrack's kernels that are cut
  /// short, which would end the process with SIGBUS. PoCL makes them again.
  void clean() const;
};

/// The first call points PoCL to another folder if its own is of no use, so it must precede OpenCL's start.
const PoclCache& pocl_cache();

}  // namespace lktrack::tracking
