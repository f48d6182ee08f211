// Aligning a reference patch with the current frame: Gauss-Newton on an affine warp, with gain and offset.

#define INDEPENDENT_SAMPLES 40.0f  // Blur and compression tie neighbouring residuals together.
#define ALIGN_ITERATIONS 10
#define ALIGN_EPSILON 0.04f  // The last step is applied too, so the error left is much smaller.

// Solves (H + prior on the matrix part)·x = b by L·D·Lᵀ, with the translation last. Returns the covariance of
// the translation as xx, xy, yy, in units of the residual's variance.
INLINE float3 solve_step(global const float* hessian, float prior, float* x) {
  float m[6][6];
#define PLACE(i) (((i) + 2) % 6)
#pragma unroll
  for (int i = 0; i < 6; ++i) {
#pragma unroll
    for (int j = 0; j <= i; ++j)
      m[i][j] = hessian[TRIANGLE(MAX(PLACE(i), PLACE(j)), MIN(PLACE(i), PLACE(j)))];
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
  const Image image = image_at(scene, 0, scene->settings->patch_level);
  vfloat w = 0, wi = 0, wt = 0, wii = 0, wit = 0, wtt = 0;
  UNROLL_PIECES
  for (int i = 0; i < PATCH_PIECES; ++i) {
    const int at = PIECE_START(i);
    const vfloat u = patch_u(at);
    const float v = patch_v(at);
    const vfloat x = warp.x * u + (position.x + warp.y * v), y = warp.z * u + (position.y + warp.w * v);
    comparison->residual[i] = sample_frame(&image, x, y) - 128;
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
    comparison->residual[i] =
        gain * comparison->residual[i] + offset - LOAD(global, reference->value + PIECE_START(i));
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
      const vfloat x = weighted * LOAD(global, reference->dx + at),
                   y = weighted * LOAD(global, reference->dy + at);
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
  match.misfit = sqrt((fit.y + 0.1f) / (1 + 0.05f * reference->energy));
  match.core_shift = core_shift(scene, reference, &comparison, step, fit.y);
  match.uncertainty =
      sqrt(eigenvalues(covariance.x, covariance.y, covariance.z).x * (fit.y + 0.3f) / INDEPENDENT_SAMPLES);
  match.covariance = multiply(multiply(match.warp, covariance.xyyz), match.warp.xzyw) *
                     ((fit.y + 0.1f) / INDEPENDENT_SAMPLES);
  match.failure = END_NONE;
  return match;
}
