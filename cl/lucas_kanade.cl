// Bouguet's pyramidal Lucas-Kanade. The affine model matches brightness and contrast as well, and takes the
// result only as a start.

// A GPU keeps the window in registers, so its size is compiled in. A CPU compiles once for all sizes.
#if VECTOR == 1
#define WINDOW_OF(settings) MAX_WINDOW
#else
#define WINDOW_OF(settings) (settings)->window
#endif

#if MAX_WINDOW <= 25
#define UNROLL_WINDOW UNROLL_PIECES
#else
#define UNROLL_WINDOW
#endif

#define PIECES_ACROSS(pixels) (((pixels) + VECTOR - 1) / VECTOR)
#define WINDOW_PIECES(side) ((PIECES_ACROSS(side) * (side) + LANES - 1) / LANES)
#define LK_SCRATCH (PIECES_ACROSS(MAX_WINDOW + 2) * VECTOR * (MAX_WINDOW + 2) + VECTOR)
#define LK_OVERHANG 2.0f  // How far outside a level the window's centre may go.

typedef struct {
  vfloat dx[WINDOW_PIECES(MAX_WINDOW)];
  vfloat dy[WINDOW_PIECES(MAX_WINDOW)];
  vfloat inside[WINDOW_PIECES(MAX_WINDOW)];
  int offset[WINDOW_PIECES(MAX_WINDOW)];
} LkSamples;

typedef struct {
  float4 inverse;        // Of the gradient matrix.
  float2 mean_gradient;  // 0 for the plain method.
  float2 projection;     // Σ gradient·value.
  float count;
  float mean;
  float variance;
} LkTemplate;

// The column and row of a piece. The multiplication stands for a division by `across`.
INLINE int2 piece_place(int piece, int across) {
  const int row = (piece * ((1 << 20) / across + 1)) >> 20;
  return (int2)((piece - row * across) * VECTOR, row);
}

// Samples the window with a rim of one pixel. Returns the stride of `scratch`.
INLINE int sample_with_rim(const Image* image, float2 centre, int side, local float* scratch) {
  const Window window = window_at(image, centre - (float)(side / 2 + 1));
  const int across = PIECES_ACROSS(side + 2), pieces = across * (side + 2);
  sync_lanes();
  UNROLL_WINDOW
  for (int i = 0; i < WINDOW_PIECES(side + 2); ++i) {
    const int piece = i * LANES + LANE;
    const int2 place = piece_place(piece, across);
    if (piece < pieces)
      STORE(local, scratch + piece * VECTOR, sample_window(&window, place.y * image->stride + place.x));
  }
  if (VECTOR > 1) STORE(local, scratch + pieces * VECTOR, 0);
  sync_lanes();
  return across * VECTOR;
}

// Stage 0: the old patch, its Scharr gradients and their matrix. False if the matrix cannot fix a position.
INLINE bool prepare_template(const Scene* scene, const Image* image, float2 centre, local float* scratch,
                             LkSamples* samples, LkTemplate* result) {
  const int side = WINDOW_OF(scene->settings), across = PIECES_ACROSS(side);
  const int stride = sample_with_rim(image, centre, side, scratch);
  const float base = scratch[(side / 2 + 1) * (stride + 1)];  // Keeps the sums of squares small.
  const float2 low = (float)(side / 2) - 0.5f - centre;
  const float2 high = MIN(low + image->last + 1, (float2)(side - 1));
  vfloat xx = 0, xy = 0, yy = 0, count = 0, x = 0, y = 0, xv = 0, yv = 0, v = 0, vv = 0;
  UNROLL_WINDOW
  for (int i = 0; i < WINDOW_PIECES(side); ++i) {
    const int2 place = piece_place(i * LANES + LANE, across);
    const int row = MIN(place.y, side - 1);
    const vfloat column = to_float(place.x + VECTOR_INDEX);
    const vfloat inside =
        WHERE(column >= low.x && column <= high.x, place.y >= low.y && place.y <= high.y ? 1.0f : 0.0f);
    local const float* p = scratch + row * stride + place.x;
#define AT(i, j) LOAD(local, p + (j)*stride + (i))
    const vfloat falling = AT(2, 2) - AT(0, 0), rising = AT(2, 0) - AT(0, 2);
    const vfloat dx = inside * (3.0f / 32 * (falling + rising) + 10.0f / 32 * (AT(2, 1) - AT(0, 1)));
    const vfloat dy = inside * (3.0f / 32 * (falling - rising) + 10.0f / 32 * (AT(1, 2) - AT(1, 0)));
    const vfloat value = inside * (AT(1, 1) - base);
#undef AT
    samples->dx[i] = dx, samples->dy[i] = dy, samples->inside[i] = inside;
    samples->offset[i] = row * image->stride + place.x;
    xx += dx * dx, xy += dx * dy, yy += dy * dy, count += inside;
    x += dx, y += dy, xv += dx * value, yv += dy * value, v += value, vv += value * value;
  }
  float4 matrix = group_sum(xx, xy, yy, count, scene->sums);
  const float4 first = group_sum(x, y, xv, yv, scene->sums);
  const float share = 1 / MAX(matrix.w, 1.0f);
  const float2 moments = group_sum2(v, vv, scene->sums) * share;
  const float2 mean_gradient = scene->settings->affine ? first.xy * share : (float2)0;
  matrix.xyz -= mean_gradient.xxy * first.xyy;
  result->count = matrix.w;
  result->mean = base + moments.x;
  result->variance = moments.y - square(moments.x);
  result->mean_gradient = mean_gradient;
  result->projection = first.zw - first.xy * moments.x;
  result->inverse = invert(matrix.xyyz);
  const float3 mean = matrix.xyz * share;
  return eigenvalues(mean.x, mean.y, mean.z).y >= scene->settings->min_eigenvalue &&
         determinant(mean.xyyz) > FLT_EPSILON * MAX(1.0f, mean.x * mean.z);
}

// One Gauss-Newton step.
INLINE float2 lk_step(const Scene* scene, const Image* image, float2 centre, const LkSamples* samples,
                      const LkTemplate* old) {
  const int side = WINDOW_OF(scene->settings);
  const Window window = window_at(image, centre - (float)(side / 2));
  vfloat xv = 0, yv = 0, v = 0, vv = 0;
  UNROLL_WINDOW
  for (int i = 0; i < WINDOW_PIECES(side); ++i) {
    const vfloat value = samples->inside[i] * (sample_window(&window, samples->offset[i]) - old->mean);
    xv += samples->dx[i] * value, yv += samples->dy[i] * value, v += value, vv += value * value;
  }
  const float4 sum = group_sum(xv, yv, v, vv, scene->sums);
  float gain = 1;
  if (scene->settings->affine) {
    const float variance = (sum.w - sum.z * sum.z / old->count) / old->count;
    gain = sqrt(MAX(old->variance + 0.1f, 0.1f) / MAX(variance + 0.1f, 0.1f));
  }
  return apply(old->inverse, old->projection - gain * (sum.xy - old->mean_gradient * sum.z));
}

// Stage 1. False if the point leaves the level.
INLINE bool iterate_level(const Scene* scene, const Image* image, const LkSamples* samples,
                          const LkTemplate* old, float2* position) {
  const float4 bounds = (float4)(0, 0, image->last);
  // The reference patch does the fine work for the affine model.
  const float epsilon = scene->settings->epsilon * (scene->settings->affine ? 10 : 1);
  float2 p = CLAMP(*position, (float2)0, image->last), previous = INFINITY;
  for (int iteration = 0; iteration < scene->settings->max_iterations; ++iteration) {
    const float2 delta = lk_step(scene, image, p, samples, old);
    p += delta;
    if (!within(bounds, p, -LK_OVERHANG)) return false;
    if (epsilon < 0) continue;
    if (norm2(delta) <= epsilon * epsilon) break;
    if (norm2(delta + previous) <= MAX(epsilon * epsilon, 1e-4f)) {
      p -= 0.5f * delta;
      break;
    }
    previous = delta;
  }
  *position = p;
  return true;
}

// Follows `start` from one frame to another, from level x of `levels` down to level y, beginning at
// `*position`. Returns why it failed, or END_NONE. A coarse level that fails is passed over.
INLINE int follow(const Scene* scene, int from_ago, int to_ago, float2 start, int2 levels,
                  local float* scratch, float2* position) {
  int failure = END_NONE;
  for (int level = levels.x; level >= levels.y; --level) {
    const Image from = image_at(scene, from_ago, level), to = image_at(scene, to_ago, level);
    LkSamples samples;
    LkTemplate old;
    float2 p = *position * to.scale;
    if (!prepare_template(scene, &from, start * from.scale, scratch, &samples, &old)) {
      failure = END_LOW_TEXTURE;
    } else if (!iterate_level(scene, &to, &samples, &old, &p)) {
      failure = END_LEFT_IMAGE;
    } else {
      failure = END_NONE;
      *position = p / to.scale;
    }
  }
  return failure;
}

// The RMS difference between two windows of the full images, a frame apart.
INLINE float window_residual(const Scene* scene, float2 before, float2 after) {
  const int side = WINDOW_OF(scene->settings), across = PIECES_ACROSS(side);
  const Image from = image_at(scene, 1, 0), to = image_at(scene, 0, 0);
  const Window a = window_at(&from, before - (float)(side / 2)),
               b = window_at(&to, after - (float)(side / 2));
  vfloat sum = 0;
  for (int piece = LANE; piece < across * side; piece += LANES) {
    const int2 place = piece_place(piece, across);
    const int offset = place.y * to.stride + place.x;
    const vfloat difference = sample_window(&a, offset) - sample_window(&b, offset);
    sum += WHERE(place.x + VECTOR_INDEX < side, difference * difference);
  }
  return sqrt(group_total(sum, scene->sums)) / side;
}
