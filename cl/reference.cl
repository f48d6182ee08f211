// Reference patches. A patch is a square of samples around a point; sample (u, v) lies at position + warp·(u, v).
// Alignment is inverse compositional, so the Hessian is computed once, with gain and offset projected out.

#define PATCH_PIECES LANE_PIECES(PATCH_AREA)
#define PATCH_RADIUS (0.5f * (PATCH_SIDE - 1))
#define TRIANGLE(row, column) ((row) * ((row) + 1) / 2 + (column))

#define INDEPENDENT_SAMPLES 40.0f  // Blur and compression tie neighbouring residuals together.
#define ALIGN_ITERATIONS 10
#define ALIGN_EPSILON 0.04f  // The last step is applied too, so the error left is much smaller.

INLINE vfloat patch_u(int start) { return to_float(start % PATCH_SIDE + VECTOR_INDEX) - PATCH_RADIUS; }
INLINE float patch_v(int start) { return start / PATCH_SIDE - PATCH_RADIUS; }

// Falls from 1 at the centre to 0 at `radius`.
INLINE vfloat bell(vfloat u, vfloat v, float radius) {
  const vfloat height = 1 - (u * u + v * v) * (1 / (radius * radius));
  return WHERE(height > 0, height * height);
}

INLINE vint in_picture(const Scene* scene, vfloat x, vfloat y) {
  const float4 box = scene->picture + (float4)(0.5f, 0.5f, -0.5f, -0.5f);  // The blur is one-sided at the edge.
  return x >= box.x && y >= box.y && x <= box.z && y <= box.w;
}

// H = JᵀWJ less the parts of J that a change of offset or gain explains. J's columns are the translation,
// then the 2×2 matrix in row order.
INLINE void store_hessian(const Scene* scene, global Reference* reference, float variance) {
  float4 rows[12];  // For each column of J: its products with J, 1 and the value.
#pragma unroll 1
  for (int a = 0; a < 6; ++a) {
    vfloat sum[8] = {0, 0, 0, 0, 0, 0, 0, 0};
    UNROLL_PIECES
    for (int i = 0; i < PATCH_PIECES; ++i) {
      const int at = PIECE_START(i);
      const vfloat u = patch_u(at), v = patch_v(at);
      const vfloat dx = LOAD(global, reference->dx + at), dy = LOAD(global, reference->dy + at);
      const vfloat column = LOAD(global, reference->weight + at) * (a == 1 || a > 3 ? dy : dx) *
                            (a < 2 ? (vfloat)1 : a & 1 ? v : u);
      const vfloat x = column * dx, y = column * dy;
      sum[0] += x, sum[1] += y, sum[2] += x * u, sum[3] += x * v, sum[4] += y * u, sum[5] += y * v;
      sum[6] += column, sum[7] += column * LOAD(global, reference->value + at);
    }
    rows[2 * a] = group_sum(sum[0], sum[1], sum[2], sum[3], scene->sums);
    rows[2 * a + 1] = group_sum(sum[4], sum[5], sum[6], sum[7], scene->sums);
  }
  if (LANE != 0) return;
  reference->energy = rows[0].x + rows[2].y;
  for (int a = 0; a < 6; ++a) {
    const float4 low = rows[2 * a], high = rows[2 * a + 1];
    const float products[6] = {low.x, low.y, low.z, low.w, high.x, high.y};
    for (int b = 0; b <= a; ++b) {
      const float4 other = rows[2 * b + 1];
      reference->hessian[TRIANGLE(a, b)] = products[b] - high.z * other.z - high.w * other.w / variance;
    }
  }
}

INLINE float patch_spacing(constant Settings* settings, bool seed) {
  return seed ? settings->spacing : P_WIDE * settings->spacing;
}

// Compression displaces edges, so strong ones get less than their quadratic share. A seed may lie on an
// object's outline: its weight stays near its own place and brightness.
INLINE vfloat sample_weight(vfloat u, vfloat v, vfloat contrast, vfloat slope, bool seed) {
  if (!seed) return bell(u, v, 16) / (1 + 0.3f * slope);
  return bell(u, v, 11) / ((1 + 0.1f * (u * u + v * v)) * (1 + 0.004f * contrast * contrast) + 0.1f * slope);
}

// Takes an upright patch around `position` from the current frame.
INLINE void store_reference(const Scene* scene, float2 position, bool seed, global Reference* reference) {
  const Image image = image_at(scene, 0, 0);
  const float spacing = patch_spacing(scene->settings, seed), reach = 0.5f * spacing;
  vfloat w = 0, wv = 0;
  const vfloat centre = sample(&image, position.x, position.y);
  for (int i = 0; i < PATCH_PIECES; ++i) {
    const int at = PIECE_START(i);
    const vfloat u = patch_u(at), v = patch_v(at), x = position.x + spacing * u, y = position.y + spacing * v;
    const vfloat value = sample(&image, x, y);
    const vfloat dx = sample(&image, x + reach, y) - sample(&image, x - reach, y);
    const vfloat dy = sample(&image, x, y + reach) - sample(&image, x, y - reach);
    const vfloat weight = WHERE(in_picture(scene, x, y), sample_weight(u, v, value - centre, sqrt(dx * dx + dy * dy), seed));
    STORE(global, reference->value + at, value);
    STORE(global, reference->weight + at, weight);
    STORE(global, reference->dx + at, dx);
    STORE(global, reference->dy + at, dy);
    w += weight, wv += weight * value;
  }
  const float2 sum = group_sum2(w, wv, scene->sums);
  const float share = 1 / MAX(sum.x, 1e-6f);
  vfloat variance = 0;
  for (int i = 0; i < PATCH_PIECES; ++i) {
    const int at = PIECE_START(i);
    const vfloat weight = LOAD(global, reference->weight + at) * share;
    const vfloat value = LOAD(global, reference->value + at) - sum.y * share;
    STORE(global, reference->weight + at, weight);
    STORE(global, reference->value + at, value);
    variance += weight * value * value;
  }
  store_hessian(scene, reference, group_total(variance, scene->sums) + 1e-6f);
}

// Solves (H + prior on the matrix part)·x = b by L·D·Lᵀ, with the translation last. Returns the covariance of
// the translation as xx, xy, yy, in units of the residual's variance.
INLINE float3 solve_step(global const float* hessian, float prior, float* x) {
  float m[6][6];
#define PLACE(i) (((i) + 2) % 6)
#pragma unroll
  for (int i = 0; i < 6; ++i) {
#pragma unroll
    for (int j = 0; j <= i; ++j) m[i][j] = hessian[TRIANGLE(MAX(PLACE(i), PLACE(j)), MIN(PLACE(i), PLACE(j)))];
    m[i][i] += i < 4 ? prior : 1e-3f;
  }
  float reciprocal[6];
#pragma unroll
  for (int k = 0; k < 6; ++k) {
    reciprocal[k] = 1 / MAX(m[k][k], 1e-4f);
#pragma unroll
    for (int i = k + 1; i < 6; ++i) {
      const float factor = m[i][k] * reciprocal[k];
      x[PLACE(i)] -= factor * x[PLACE(k)];
#pragma unroll
      for (int j = k + 1; j <= i; ++j) m[i][j] -= factor * m[j][k];
    }
  }
#pragma unroll
  for (int k = 5; k >= 0; --k) {
#pragma unroll
    for (int i = k + 1; i < 6; ++i) x[PLACE(k)] -= m[i][k] * x[PLACE(i)];
    x[PLACE(k)] *= reciprocal[k];
  }
#undef PLACE
  const float slope = m[5][4] * reciprocal[4];
  return (float3)(reciprocal[4] + slope * slope * reciprocal[5], -slope * reciprocal[5], reciprocal[5]);
}

typedef struct {
  vfloat residual[PATCH_PIECES];  // In the reference's gray levels.
  vfloat weight[PATCH_PIECES];    // 0 outside the picture.
} Comparison;

// Samples the current frame under the warp and fits gain and offset, so that the residual is orthogonal to
// the reference. Returns the correlation, the residual's variance, the gain, and the weight in the picture.
INLINE float4 compare(const Scene* scene, global const Reference* reference, float2 position, float4 warp,
                      Comparison* comparison) {
  const Image image = image_at(scene, 0, 0);
  vfloat w = 0, wi = 0, wt = 0, wii = 0, wit = 0, wtt = 0;
  UNROLL_PIECES
  for (int i = 0; i < PATCH_PIECES; ++i) {
    const int at = PIECE_START(i);
    const vfloat u = patch_u(at);
    const float v = patch_v(at);
    const vfloat x = warp.x * u + (position.x + warp.y * v), y = warp.z * u + (position.y + warp.w * v);
    comparison->residual[i] = sample(&image, x, y) - 128;
    comparison->weight[i] = WHERE(in_picture(scene, x, y), LOAD(global, reference->weight + at));
  }
  UNROLL_PIECES
  for (int i = 0; i < PATCH_PIECES; ++i) {
    const vfloat weight = comparison->weight[i], now = comparison->residual[i];
    const vfloat old = LOAD(global, reference->value + PIECE_START(i));
    w += weight, wi += weight * now, wt += weight * old;
    wii += weight * now * now, wit += weight * now * old, wtt += weight * old * old;
  }
  const float4 first = group_sum(w, wi, wt, wii, scene->sums);
  const float share = 1 / MAX(first.x, 1e-6f), mean_now = first.y * share, mean_old = first.z * share;
  const float2 second = group_sum2(wit, wtt, scene->sums) * share;
  const float variance_now = MAX(first.w * share - square(mean_now), 0.01f);
  const float variance_old = MAX(second.y - square(mean_old), 0.01f);
  const float ratio = sqrt(variance_old / variance_now);
  const float correlation = MIN((second.x - mean_now * mean_old) * ratio / variance_old, 1.0f);
  const float gain = ratio / MAX(correlation, 0.7f), offset = mean_old - gain * mean_now;
  UNROLL_PIECES
  for (int i = 0; i < PATCH_PIECES; ++i) {
    comparison->residual[i] = gain * comparison->residual[i] + offset - LOAD(global, reference->value + PIECE_START(i));
  }
  return (float4)(correlation, 2 * variance_old * (1 - correlation), ratio, first.x);
}

// How far the middle of the patch would move if it were aligned alone. On one surface it stays.
INLINE float core_shift(const Scene* scene, global const Reference* reference, const Comparison* comparison,
                        float2 last_step, float noise) {
  vfloat xx = 0, xy = 0, yy = 0, w = 0, xr = 0, yr = 0;
  UNROLL_PIECES
  for (int i = 0; i < PATCH_PIECES; ++i) {
    const int at = PIECE_START(i);
    const vfloat weight = comparison->weight[i] * bell(patch_u(at), patch_v(at), 5);
    const vfloat dx = LOAD(global, reference->dx + at), dy = LOAD(global, reference->dy + at);
    const vfloat residual = comparison->residual[i] - dx * last_step.x - dy * last_step.y;
    xx += weight * dx * dx, xy += weight * dx * dy, yy += weight * dy * dy, w += weight;
    xr += weight * dx * residual, yr += weight * dy * residual;
  }
  const float4 matrix = group_sum(xx, xy, yy, w, scene->sums);
  const float damping = matrix.w * noise + 1e-6f;
  return sqrt(norm2(apply(invert(matrix.xyyz + damping * IDENTITY), group_sum2(xr, yr, scene->sums))));
}

// Aligns the reference with the current frame. The warp is drawn towards `expected`, whose entries are
// good to `slack`, by as much as the residual leaves it in doubt.
INLINE Match align(const Scene* scene, global const Reference* reference, float2 position, float4 expected,
                   float slack) {
  Match match = {expected, (float4)0, position, (float2)0, 0, 0, 0, 0, 0, END_LOST};
  const float4 from_expected = invert(expected);
  Comparison comparison;
  float4 fit;
  float3 covariance;
  float2 step;
  for (int iteration = 0; iteration < ALIGN_ITERATIONS; ++iteration) {
    fit = compare(scene, reference, match.position, match.warp, &comparison);
    if (!(fit.x > MIN(0.2f + 0.15f * iteration, 0.6f) && fit.w > 0.3f)) return match;
    vfloat sum[6] = {0, 0, 0, 0, 0, 0};
    UNROLL_PIECES
    for (int i = 0; i < PATCH_PIECES; ++i) {
      const int at = PIECE_START(i);
      const vfloat u = patch_u(at), v = patch_v(at), weighted = comparison.weight[i] * comparison.residual[i];
      const vfloat x = weighted * LOAD(global, reference->dx + at), y = weighted * LOAD(global, reference->dy + at);
      sum[0] += x, sum[1] += y, sum[2] += x * u, sum[3] += x * v, sum[4] += y * u, sum[5] += y * v;
    }
    const float prior = (fit.y + 0.25f) / (INDEPENDENT_SAMPLES * slack * slack);
    const float4 pull = group_sum(sum[2], sum[3], sum[4], sum[5], scene->sums) +
                        prior * (multiply(from_expected, match.warp) - IDENTITY);
    const float2 push = group_sum2(sum[0], sum[1], scene->sums);
    float x[6] = {push.x, push.y, pull.x, pull.y, pull.z, pull.w};
    covariance = solve_step(reference->hessian, prior, x);
    step = (float2)(x[0], x[1]);
    const float4 change = (float4)(x[2], x[3], x[4], x[5]);
    match.position -= apply(match.warp, step);
    match.warp -= multiply(match.warp, change);
    if (norm2(step) + 4 * (norm2(change.xy) + norm2(change.zw)) < square(ALIGN_EPSILON)) break;
  }
  const float2 stretch = singular_values(multiply(from_expected, match.warp));
  if (!(stretch.x < 1.6f && stretch.y > 0.6f && norm2(step) < 0.1f)) return match;
  match.correlation = fit.x;
  match.residual = sqrt(fit.y) / fit.z;
  match.misfit = sqrt((fit.y + 0.1f) / (1 + P_ENERGY * reference->energy));
  match.core_shift = core_shift(scene, reference, &comparison, step, fit.y);
  match.uncertainty = sqrt(eigenvalues(covariance.x, covariance.y, covariance.z).x * (fit.y + 0.1f) / INDEPENDENT_SAMPLES);
  match.covariance = multiply(multiply(match.warp, covariance.xyyz), match.warp.xzyw) * ((fit.y + 0.1f) / INDEPENDENT_SAMPLES);
  match.failure = END_NONE;
  return match;
}
