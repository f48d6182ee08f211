#pragma once

/// Marks a small function that both the host compiler and nvcc compile.
#ifdef __CUDACC__
#define LKTRACK_HD __host__ __device__ __forceinline__
#define LKTRACK_UNROLL _Pragma("unroll")
#else
#define LKTRACK_HD __attribute__((always_inline)) inline
#define LKTRACK_UNROLL _Pragma("GCC unroll 16")
#endif
