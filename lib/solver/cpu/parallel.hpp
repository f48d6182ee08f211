#pragma once

#include <functional>

/// Compiles a function twice, for any x86-64 and with AVX2 and FMA, and picks at load time.
/// The sanitizers' run-times are not ready that early.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__) && \
    !defined(__SANITIZE_ADDRESS__)
#define LKTRACK_VECTORISED __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define LKTRACK_VECTORISED
#endif

namespace lktrack::solver {

/// Calls work(first, end) for the ranges of `chunk` items that cover 0 … count − 1. The ranges do not depend
/// on the number of threads, so neither does a sum that is kept for each range.
void for_each_range(int count, int chunk, int threads, const std::function<void(int, int)>& work);

/// How many threads repay their start for so many observations.
int threads_for(std::size_t observations);

}  // namespace lktrack::solver
