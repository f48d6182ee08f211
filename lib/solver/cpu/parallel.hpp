#pragma once

#include <algorithm>

#include "core/thread_pool.hpp"

/// Compiles a function twice, for any x86-64 and with AVX2 and FMA, and picks at load time.
/// The sanitizers' run-times are not ready that early.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__) && \
    !defined(__SANITIZE_ADDRESS__)
#if __GNUC__ >= 12
#define LKTRACK_VECTORISED __attribute__((target_clones("arch=x86-64-v3", "default")))
#else  // GCC 11 cannot pick by level. FMA brings AVX with it.
#define LKTRACK_VECTORISED __attribute__((target_clones("fma", "default")))
#endif
#else
#define LKTRACK_VECTORISED
#endif

namespace lktrack::solver {

/// How many threads repay their waking for so many observations. The pool holds this to the cores.
inline int threads_for(std::size_t observations) {
  constexpr std::size_t observations_per_thread = 8'000, max_threads = 16;
  return static_cast<int>(std::clamp<std::size_t>(observations / observations_per_thread, 1, max_threads));
}

}  // namespace lktrack::solver
