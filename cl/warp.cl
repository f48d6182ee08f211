// Resamples one plane of a picture for the stabiliser. It is a program of its own, beside the tracker's.
//
// The host gives the source position of every CELL-th pixel, as a mesh, and BITS, the depth of a sample.
// A work-item makes eight samples in a row, which a CPU computes as one vector.

#if BITS == 8
typedef uchar Sample;
#define convert_samples convert_uchar8
#else
typedef ushort Sample;
#define convert_samples convert_ushort8
#endif

typedef struct {
  float8 a, b, c, d;
} Four;

// The Catmull-Rom weights of four samples, for a point that lies t past the second.
static inline Four cubic_weights(float8 t) {
  const float8 rest = 1 - t, both = -0.5f * t * rest;
  const Four weights = {both * rest, rest + both * (3 * t - 2), t + both * (1 - 3 * t), both * t};
  return weights;
}

static inline float8 weighted(Four values, Four weights) {
  return values.a * weights.a + values.b * weights.b + values.c * weights.c + values.d * weights.d;
}

#define EACH(load, at) load(at.s0), load(at.s1), load(at.s2), load(at.s3), \
                       load(at.s4), load(at.s5), load(at.s6), load(at.s7)

// Four neighbours from each of eight places. They are fetched as words, which takes a quarter of the loads.
static inline Four runs_at(global const Sample* plane, int8 at) {
#if BITS == 8
#define WORD(i) as_uint(vload4(0, plane + i))
  const int8 w = as_int8((uint8)(EACH(WORD, at)));
  const Four runs = {convert_float8(w & 255), convert_float8(w >> 8 & 255), convert_float8(w >> 16 & 255),
                     convert_float8(w >> 24 & 255)};
#else
#define WORD(i) as_uint(vload2(0, plane + i))
  const int8 next = at + 2;
  const int8 v = as_int8((uint8)(EACH(WORD, at))), w = as_int8((uint8)(EACH(WORD, next)));
  const Four runs = {convert_float8(v & 65535), convert_float8(v >> 16 & 65535), convert_float8(w & 65535),
                     convert_float8(w >> 16 & 65535)};
#endif
  return runs;
}

static inline float8 samples_at(global const Sample* plane, int8 at) {
#define ONE(i) plane[i]
  return convert_float8((int8)(EACH(ONE, at)));
}

// `layout` is the source's width, height and stride, and the result's stride, which is a multiple of 8.
// `siting` is where sample (0, 0) lies among the pixels, and `spacing` the pixels from one sample to the next.
kernel void warp_plane(global const Sample* source, global Sample* result, global const float2* mesh,
                       int mesh_columns, int4 layout, int2 size, float2 siting, float spacing) {
  const int x = 8 * get_global_id(0), y = get_global_id(1);
  if (x >= size.x || y >= size.y) return;

  // Eight samples never straddle two cells, so their sources lie on a line.
  const float2 place = ((float2)(x, y) * spacing + siting) * (1.0f / CELL);
  const int column = (int)place.x, row = (int)place.y;
  global const float2* node = mesh + row * mesh_columns + column;
  const float down = place.y - row;
  const float2 left = node[0] + down * (node[mesh_columns] - node[0]);
  const float2 right = node[1] + down * (node[mesh_columns + 1] - node[1]);
  const float2 first = (left + (place.x - column) * (right - left) - siting) / spacing;
  const float2 slope = (right - left) * (1.0f / CELL);
  const float8 lanes = (float8)(0, 1, 2, 3, 4, 5, 6, 7);

  // Counted from one sample before the plane, so that truncation rounds down.
  const float8 u = first.x + 1 + slope.x * lanes, v = first.y + 1 + slope.y * lanes;
  const int8 whole_u = convert_int8(u), whole_v = convert_int8(v);
  const Four across = cubic_weights(u - convert_float8(whole_u));
  const int8 xs = whole_u - 2, ys = whole_v - 2;

  Four rows;
  if (min(xs.s0, xs.s7) >= 0 && min(ys.s0, ys.s7) >= 0 && max(xs.s0, xs.s7) + 3 < layout.x &&
      max(ys.s0, ys.s7) + 3 < layout.y) {
    const int8 at = ys * layout.z + xs;
    rows.a = weighted(runs_at(source, at), across);
    rows.b = weighted(runs_at(source + layout.z, at), across);
    rows.c = weighted(runs_at(source + 2 * layout.z, at), across);
    rows.d = weighted(runs_at(source + 3 * layout.z, at), across);
  } else {  // At the rim, the outermost samples stand in for those beyond.
    float8 sums[4];
    for (int i = 0; i < 4; ++i) {
      const int8 start = clamp(ys + i, 0, layout.y - 1) * layout.z;
      const Four runs = {samples_at(source, start + clamp(xs, 0, layout.x - 1)),
                         samples_at(source, start + clamp(xs + 1, 0, layout.x - 1)),
                         samples_at(source, start + clamp(xs + 2, 0, layout.x - 1)),
                         samples_at(source, start + clamp(xs + 3, 0, layout.x - 1))};
      sums[i] = weighted(runs, across);
    }
    rows.a = sums[0], rows.b = sums[1], rows.c = sums[2], rows.d = sums[3];
  }
  const int8 value = convert_int8(weighted(rows, cubic_weights(v - convert_float8(whole_v))) + 0.5f);
  vstore8(convert_samples(clamp(value, 0, (1 << BITS) - 1)), 0, result + y * layout.w + x);
}
