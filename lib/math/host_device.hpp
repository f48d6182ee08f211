#pragma once

/// LKTRACK_HD marks a small function that both the host compiler and nvcc compile. LKTRACK_HD_CALLED marks
/// one that is too large, or too slow in itself, to gain from a copy in each caller.
#ifdef __CUDACC__
#define LKTRACK_HD __host__ __device__ __forceinline__
#define LKTRACK_HD_CALLED inline __host__ __device__ __noinline__
#define LKTRACK_UNROLL _Pragma("unroll")
#else
#define LKTRACK_HD __attribute__((always_inline)) inline
#define LKTRACK_HD_CALLED __attribute__((noinline)) inline
#define LKTRACK_UNROLL _Pragma("GCC unroll 16")
#endif
