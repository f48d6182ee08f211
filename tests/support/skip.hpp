#pragma once

#include <cstdio>
#include <cstdlib>

namespace lktrack::test {

/// Ends the test as skipped. Catch2 2 has no SKIP, so CTest reads this exit code instead.
[[noreturn]] inline void skip(const char* reason) {
  std::fprintf(stderr, "skipped: %s\n", reason);
  std::fflush(nullptr);
  std::_Exit(77);
}

}  // namespace lktrack::test
