// Reference patches. A patch is a square of samples around a point; sample (u, v) lies at position + warp·(u,
// v). Alignment is inverse compositional, so the Hessian is computed once, with gain and offset projected
// out.

#define PATCH_PIECES LANE_PIECES(PATCH_AREA)
#define PATCH_RADIUS (0.5f * (PATCH_SIDE - 1))
#define TRIANGLE(row, column) ((row) * ((row) + 1) / 2 + (column))

INLINE vfloat patch_u(uint start) {
  return to_float((int)(start % PATCH_SIDE) + VECTOR_INDEX) - PATCH_RADIUS;
}
INLINE float patch_v(uint start) {
  return (int)(start / PATCH_SIDE) - PATCH_RADIUS;
}

// Falls from 1 at the centre to 0 at `radius`.
INLINE vfloat bell(vfloat u, vfloat v, float radius) {
  const vfloat height = 1 - (u * u + v * v) * (1 / (radius * radius));
  return WHERE(height > 0, height * height);
}

INLINE vint in_picture(const Scene* scene, vfloat x, vfloat y) {
  const float4 box =
      scene->picture + (float4)(0.5f, 0.5f, -0.5f, -0.5f);  // The blur is one-sided at the edge.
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
                            (a < 2   ? (vfloat)1
                             : a & 1 ? v
                                     : u);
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

// Corners take wide patches, which average out compression. Seeds take narrow ones, to stay on their surface.
INLINE float patch_spacing(constant Settings* settings, bool seed) {
  return seed ? settings->spacing : 2 * settings->spacing;
}

// The reference, and the part of the current frame that a corner's upright patch covers.
INLINE void fetch_patches_ahead(const Scene* scene, global const Reference* reference, float2 position) {
  const Image image = image_at(scene, 0, scene->settings->patch_level);
  const int reach = (int)(PATCH_RADIUS * patch_spacing(scene->settings, false) * image.scale) + 1;
  const float2 centre = CLAMP(position * image.scale, (float2)0, image.last);
  global const ushort* middle = image.origin + (int)centre.y * image.stride + (int)centre.x - reach;
  for (int row = -reach; row <= reach; ++row) fetch_ahead(middle + row * image.stride, 4 * reach + 64);
  fetch_ahead(reference, sizeof(Reference));
}

// Compression displaces edges, so strong ones get less than their quadratic share. A seed may lie on an
// object's outline: its weight stays near its own place and brightness.
INLINE vfloat sample_weight(vfloat u, vfloat v, vfloat contrast, vfloat slope, bool seed) {
  if (!seed) return bell(u, v, 16) / (1 + 0.3f * slope);
  return bell(u, v, 11) / ((1 + 0.1f * (u * u + v * v)) * (1 + 0.004f * contrast * contrast) + 0.1f * slope);
}

// Takes an upright patch around `position` from the current frame.
INLINE void store_reference(const Scene* scene, float2 position, bool seed, global Reference* reference) {
  const Image image = image_at(scene, 0, scene->settings->patch_level);
  const float spacing = patch_spacing(scene->settings, seed), reach = 0.5f * spacing;
  vfloat w = 0, wv = 0;
  const vfloat centre = sample_frame(&image, position.x, position.y);
  for (int i = 0; i < PATCH_PIECES; ++i) {
    const int at = PIECE_START(i);
    const vfloat u = patch_u(at), v = patch_v(at), x = position.x + spacing * u, y = position.y + spacing * v;
    const vfloat value = sample_frame(&image, x, y);
    const vfloat dx = sample_frame(&image, x + reach, y) - sample_frame(&image, x - reach, y);
    const vfloat dy = sample_frame(&image, x, y + reach) - sample_frame(&image, x, y - reach);
    const vfloat weight =
        WHERE(in_picture(scene, x, y), sample_weight(u, v, value - centre, sqrt(dx * dx + dy * dy), seed));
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
