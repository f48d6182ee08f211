// One work-group follows one point, and walks its patch in pieces of VECTOR pixels. On a GPU, 32 lanes take
// one pixel each, so their loads coalesce; on a CPU, one lane takes eight at a time, in SIMD registers. Sums
// reach all lanes with the same bits, so a group always branches as one.

#define INLINE static inline __attribute__((always_inline))
#define LANE ((int)get_local_id(0))

#if VECTOR == 8

#define LANES 1
#define UNROLL_PIECES
typedef float8 vfloat;
typedef int8 vint;
#define VECTOR_INDEX ((int8)(0, 1, 2, 3, 4, 5, 6, 7))

// PoCL's own loads and conversions go element by element.
#ifdef __clang__
#define CONVERT(value, type) __builtin_convertvector(value, type)
#else
#define CONVERT(value, type) convert_##type(value)
#endif
typedef uchar8 __attribute__((aligned(1))) loose_uchar8;
typedef ushort8 __attribute__((aligned(2))) loose_ushort8;
typedef int8 __attribute__((aligned(4))) loose_vint;
typedef float8 __attribute__((aligned(4))) loose_vfloat;
typedef int __attribute__((aligned(2))) loose_int;

INLINE vfloat to_float(vint v) {
  return CONVERT(v, float8);
}
INLINE vint to_int(vfloat v) {
  return CONVERT(v, int8);
}
INLINE vint load_bytes(global const uchar* p) {
  return CONVERT(*(global const loose_uchar8*)p, int8);
}
INLINE vint load_pixels(global const ushort* p) {
  return CONVERT(*(global const loose_ushort8*)p, int8);
}
INLINE void store_pixels(global ushort* p, vint v) {
  *(global loose_ushort8*)p = CONVERT(v, ushort8);
}
INLINE int first_of(vint v) {
  return v.s0;
}
INLINE vint repeat_first(vint v) {
  return v.s00123456;
}
INLINE float total(vfloat v) {
  const float4 a = v.lo + v.hi;
  return (a.x + a.z) + (a.y + a.w);
}
INLINE uint bit_mask(vint condition) {
  const int8 bits = condition & ((int8)1 << VECTOR_INDEX);
  const int4 a = bits.lo | bits.hi;
  const int2 b = a.lo | a.hi;
  return b.x | b.y;
}

// Volatile keeps the compiler from using gather instructions, which many processors run slower than loads.
#define FETCH(type, p) (*(global const volatile type*)(p))
#define GATHER(type, p, i)                                                                     \
  (FETCH(type, p + i.s0), FETCH(type, p + i.s1), FETCH(type, p + i.s2), FETCH(type, p + i.s3), \
   FETCH(type, p + i.s4), FETCH(type, p + i.s5), FETCH(type, p + i.s6), FETCH(type, p + i.s7))

INLINE vfloat gather_floats(global const float* p, vint index) {
  return (float8)GATHER(float, p, index);
}

// The pixels at `index` and to the right of it.
INLINE void gather_pairs(global const ushort* p, vint index, vfloat* left, vfloat* right) {
  const uint8 offset = as_uint8(index);
  const vint pairs = (int8)GATHER(loose_int, p, offset);
  *left = to_float(pairs & 0xffff);
  *right = to_float(pairs >> 16);
}

#if defined(__clang__) && defined(__AVX512BW__)
#if __has_builtin(__builtin_ia32_vpermi2varhi512)
#define PERMUTE_ROWS
typedef short __attribute__((vector_size(64), aligned(2))) loose_row;

// Each half of a word of `places` counts, modulo 64, through the 32 pixels at `p` and the 32 below them.
INLINE vint permute_rows(global const ushort* p, int stride, vint places) {
  const loose_row picked = __builtin_ia32_vpermi2varhi512(*(global const loose_row*)p,
                                                          __builtin_astype((int16)(places, places), loose_row),
                                                          *(global const loose_row*)(p + stride));
  return __builtin_astype(picked, int16).lo;
}
#endif
#endif

INLINE float4 group_sum(vfloat a, vfloat b, vfloat c, vfloat d, local float* scratch) {
  const float8 ab = (float8)(a.s02, b.s02, a.s46, b.s46) + (float8)(a.s13, b.s13, a.s57, b.s57);
  const float8 cd = (float8)(c.s02, d.s02, c.s46, d.s46) + (float8)(c.s13, d.s13, c.s57, d.s57);
  const float8 all = (float8)(ab.s02, cd.s02, ab.s46, cd.s46) + (float8)(ab.s13, cd.s13, ab.s57, cd.s57);
  return all.lo + all.hi;
}

INLINE float2 group_sum2(vfloat a, vfloat b, local float* scratch) {
  return (float2)(total(a), total(b));
}
INLINE float group_total(vfloat v, local float* scratch) {
  return total(v);
}

INLINE float group_min(vfloat v, local float* scratch) {
  const float4 a = v.lo < v.hi ? v.lo : v.hi;
  const float2 b = a.lo < a.hi ? a.lo : a.hi;
  return b.x < b.y ? b.x : b.y;
}

INLINE void sync_lanes(void) {}

#else

#define LANES 32
#define UNROLL_PIECES _Pragma("unroll")
typedef float vfloat;
typedef int vint;
typedef float loose_vfloat;
typedef int loose_vint;
#define VECTOR_INDEX 0

INLINE vfloat to_float(vint v) {
  return (float)v;
}
INLINE vint to_int(vfloat v) {
  return (int)v;
}
INLINE vint load_bytes(global const uchar* p) {
  return *p;
}
INLINE vint load_pixels(global const ushort* p) {
  return *p;
}
INLINE void store_pixels(global ushort* p, vint v) {
  *p = (ushort)v;
}
INLINE int first_of(vint v) {
  return v;
}
INLINE vint repeat_first(vint v) {
  return v;
}
INLINE float total(vfloat v) {
  return v;
}
INLINE uint bit_mask(vint condition) {
  return condition;
}
INLINE vfloat gather_floats(global const float* p, vint index) {
  return p[index];
}

INLINE void gather_pairs(global const ushort* p, vint index, vfloat* left, vfloat* right) {
  *left = p[index];
  *right = p[index + 1];
}

INLINE void sync_lanes(void) {
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

// The value that lane LANE ^ distance holds. NVIDIA's OpenCL has no sub-groups, but takes PTX.
INLINE float exchange(float v, int distance, local float* scratch) {
#ifdef PTX_SHUFFLE
  float other;
  __asm__ volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, 0xffffffff;" : "=f"(other) : "f"(v), "r"(distance));
  return other;
#else
  barrier(CLK_LOCAL_MEM_FENCE);
  scratch[LANE] = v;
  barrier(CLK_LOCAL_MEM_FENCE);
  return scratch[LANE ^ distance];
#endif
}

#define FOR_DISTANCES _Pragma("unroll") for (int distance = LANES / 2; distance > 0; distance /= 2)

INLINE float2 group_sum2(vfloat a, vfloat b, local float* scratch) {
  FOR_DISTANCES a += exchange(a, distance, scratch), b += exchange(b, distance, scratch);
  return (float2)(a, b);
}

INLINE float4 group_sum(vfloat a, vfloat b, vfloat c, vfloat d, local float* scratch) {
  FOR_DISTANCES {
    a += exchange(a, distance, scratch), b += exchange(b, distance, scratch);
    c += exchange(c, distance, scratch), d += exchange(d, distance, scratch);
  }
  return (float4)(a, b, c, d);
}

INLINE float group_total(vfloat v, local float* scratch) {
  FOR_DISTANCES v += exchange(v, distance, scratch);
  return v;
}

INLINE float group_min(vfloat v, local float* scratch) {
  FOR_DISTANCES v = fmin(v, exchange(v, distance, scratch));
  return v;
}

#endif

// Asks a CPU for memory that will soon be needed. It may lie outside any buffer.
INLINE void fetch_ahead(global const void* p, int bytes) {
#if VECTOR == 8 && (defined(__x86_64__) || defined(__aarch64__))
  for (int i = 0; i < bytes; i += 64) __builtin_prefetch((const char*)(size_t)p + i);
#endif
}

#define SUM_SCRATCH LANES
#define GROUP_KERNEL kernel __attribute__((reqd_work_group_size(LANES, 1, 1)))

// Pieces that one lane takes of `count` values, and the first value of its i-th piece.
#define LANE_PIECES(count) ((count) / (VECTOR * LANES))
#define PIECE_START(i) (((i)*LANES + LANE) * VECTOR)

#define LOAD(space, p) (*(space const loose_vfloat*)(p))
#define STORE(space, p, v) (*(space loose_vfloat*)(p) = (v))
