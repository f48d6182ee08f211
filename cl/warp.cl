// Resamples one plane of a picture for the stabiliser. It is a program of its own, beside the tracker's.
//
// The host gives the source position of every CELL-th pixel, as a mesh, and BITS, the depth of a sample.
// A work-item makes a tile of 8 × 8 samples, and a CPU computes each of its rows as one vector.

#define INLINE static inline __attribute__((always_inline))

// PoCL's own loads and conversions go element by element. Only a CPU is sure to read a word at any address.
#if IS_CPU && defined(__clang__)
#define CONVERT(value, type) __builtin_convertvector(value, type)
typedef int __attribute__((aligned(1))) loose_int;
#define WORD_AT(address) (*(global const loose_int*)(address))
#else
#define CONVERT(value, type) PASTE(convert_, type)(value)
#define PASTE(a, b) a##b
#define WORD_AT(address) as_int(vload4(0, (global const uchar*)(address)))
#endif

#if BITS == 8
#define SAMPLE uchar
#define SAMPLES uchar8
#else
#define SAMPLE ushort
#define SAMPLES ushort8
#endif

typedef struct {
  float8 a, b, c, d;
} Four;

// The Catmull-Rom weights of four samples, for a point that lies t past the second.
INLINE Four cubic_weights(float8 t) {
  const float8 rest = 1.0f - t, both = -0.5f * t * rest;
  const Four weights = {both * rest, rest + both * (3.0f * t - 2.0f), t + both * (1.0f - 3.0f * t), both * t};
  return weights;
}

INLINE float8 weighted(Four values, Four weights) {
  return values.a * weights.a + values.b * weights.b + values.c * weights.c + values.d * weights.d;
}

#define GATHER(load, row, at)                                                                     \
  (int8)(load(row + at.s0), load(row + at.s1), load(row + at.s2), load(row + at.s3), load(row + at.s4), \
         load(row + at.s5), load(row + at.s6), load(row + at.s7))

// Four neighbours from each of eight places. They are fetched as words, which takes fewer loads.
INLINE Four runs_at(global const SAMPLE* plane, int8 at) {
  const int8 w = GATHER(WORD_AT, plane, at);
#if BITS == 8
  const Four runs = {CONVERT(w & 255, float8), CONVERT(w >> 8 & 255, float8), CONVERT(w >> 16 & 255, float8),
                     CONVERT(w >> 24 & 255, float8)};
#else
  const int8 next = GATHER(WORD_AT, plane + 2, at);
  const Four runs = {CONVERT(w & 65535, float8), CONVERT(w >> 16, float8), CONVERT(next & 65535, float8),
                     CONVERT(next >> 16, float8)};
#endif
  return runs;
}

// Oclgrind misreads the scalar bounds of an integer clamp.
INLINE int8 up_to(int8 values, int most) {
  return clamp(values, (int8)0, (int8)most);
}

// At the rim, the outermost samples stand in for those beyond.
INLINE float8 rim_samples(global const SAMPLE* plane, int4 layout, int8 xs, int8 ys) {
  const int8 at = up_to(ys, layout.y - 1) * layout.z + up_to(xs, layout.x - 1);
  return CONVERT(GATHER(*, plane, at), float8);
}

// u and v count from one sample before the plane, so that truncation rounds them down.
INLINE float8 interpolate(global const SAMPLE* plane, int4 layout, float8 u, float8 v) {
  const int8 whole_u = CONVERT(u, int8), whole_v = CONVERT(v, int8), xs = whole_u - 2, ys = whole_v - 2;
  const Four across = cubic_weights(u - CONVERT(whole_u, float8));
  Four rows;
  if (min(xs.s0, xs.s7) >= 0 && min(ys.s0, ys.s7) >= 0 && max(xs.s0, xs.s7) + 3 < layout.x &&
      max(ys.s0, ys.s7) + 3 < layout.y) {
    const int8 at = ys * layout.z + xs;
    rows.a = weighted(runs_at(plane, at), across);
    rows.b = weighted(runs_at(plane + layout.z, at), across);
    rows.c = weighted(runs_at(plane + 2 * layout.z, at), across);
    rows.d = weighted(runs_at(plane + 3 * layout.z, at), across);
  } else {
    float8 sums[4];
    for (int i = 0; i < 4; ++i) {
      const Four runs = {rim_samples(plane, layout, xs, ys + i), rim_samples(plane, layout, xs + 1, ys + i),
                         rim_samples(plane, layout, xs + 2, ys + i), rim_samples(plane, layout, xs + 3, ys + i)};
      sums[i] = weighted(runs, across);
    }
    rows.a = sums[0], rows.b = sums[1], rows.c = sums[2], rows.d = sums[3];
  }
  return weighted(rows, cubic_weights(v - CONVERT(whole_v, float8)));
}

// `layout` is the source's width, height and stride, and the result's stride, which is a multiple of 8.
// `siting` is where sample (0, 0) lies among the pixels, and `spacing` the pixels from one sample to the next.
kernel void warp_plane(global const SAMPLE* source, global SAMPLE* result, global const float2* mesh,
                       int mesh_columns, int4 layout, int2 size, float2 siting, float spacing) {
  const int x = 8 * get_global_id(0), top = 8 * get_global_id(1);
  if (x >= size.x || top >= size.y) return;

  // A tile never straddles two cells, so its sources are a + s·b + t·(c + s·d), for s and t from 0 to 1.
  const float2 place = ((float2)(x, top) * spacing + siting) / CELL;
  const int column = (int)place.x, row = (int)place.y;
  global const float2* node = mesh + row * mesh_columns + column;
  const float2 a = (node[0] - siting) / spacing + 1.0f, b = (node[1] - node[0]) / spacing;
  const float2 c = (node[mesh_columns] - node[0]) / spacing;
  const float2 d = (node[mesh_columns + 1] - node[mesh_columns]) / spacing - b;
  const float step = spacing / CELL;
  const float8 s = place.x - column + step * (float8)(0, 1, 2, 3, 4, 5, 6, 7);
  const float8 u = a.x + s * b.x, v = a.y + s * b.y, u_down = c.x + s * d.x, v_down = c.y + s * d.y;

  for (int i = 0; i < min(8, size.y - top); ++i) {
    const float t = place.y - row + step * i;
    const int8 value = CONVERT(interpolate(source, layout, u + t * u_down, v + t * v_down) + 0.5f, int8);
    *(global SAMPLES*)(result + (top + i) * layout.w + x) = CONVERT(up_to(value, (1 << BITS) - 1), SAMPLES);
  }
}
