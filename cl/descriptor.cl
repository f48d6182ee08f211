// A 256-bit descriptor: comparisons between pairs of samples on a smooth level, turned to the direction in
// which the patch grows brighter. That slope is the same in every turned patch, and would bias the bits and
// tie them together, so it is subtracted.

#define DESCRIPTOR_RADIUS 10.0f  // Pixels of the descriptor level.

// The slope of brightness over the unit disc.
INLINE float2 brightness_slope(const Scene* scene, const Image* image, float2 centre, float radius) {
  vfloat x = 0, y = 0, xx = 0;
  for (int i = 0; i < PATCH_PIECES; ++i) {
    const int at = PIECE_START(i);
    const vfloat u = patch_u(at) / PATCH_RADIUS, v = patch_v(at) / PATCH_RADIUS, weight = bell(u, v, 1.25f);
    const vfloat value = weight * sample(image, centre.x + radius * u, centre.y + radius * v);
    x += value * u, y += value * v, xx += weight * u * u;
  }
  const float4 sum = group_sum(x, y, xx, 0, scene->sums);
  return sum.xy / sum.z;
}

INLINE void describe(const Scene* scene, global const DescriptorPattern* pattern, float2 position,
                     uint* words) {
  const Image image = image_at(scene, 0, scene->settings->descriptor_level);
  const float2 centre = position * image.scale;
  const float radius = DESCRIPTOR_RADIUS;
  const float2 slope = brightness_slope(scene, &image, centre, radius);
  const float steepness = sqrt(norm2(slope));
  const float2 axis = radius * (steepness > 1e-3f ? slope / steepness : (float2)(1, 0));
  UNROLL_PIECES
  for (int word = 0; word < DESCRIPTOR_BITS / 32; ++word) {
    vfloat low = 0, high = 0;  // Floats sum 16 bits exactly.
    for (int i = 0; i < LANE_PIECES(32); ++i) {
      const int at = 32 * word + PIECE_START(i);
      const vfloat ax = LOAD(global, pattern->ax + at), ay = LOAD(global, pattern->ay + at);
      const vfloat bx = LOAD(global, pattern->bx + at), by = LOAD(global, pattern->by + at);
      const vfloat a =
          sample(&image, centre.x + axis.x * ax - axis.y * ay, centre.y + axis.y * ax + axis.x * ay);
      const vfloat b =
          sample(&image, centre.x + axis.x * bx - axis.y * by, centre.y + axis.y * bx + axis.x * by);
      const vint bit = PIECE_START(i) + VECTOR_INDEX;
      const vfloat value =
          WHERE(a - b > steepness * LOAD(global, pattern->trend + at), to_float((vint)1 << (bit & 15)));
      low += WHERE(bit < 16, value), high += WHERE(bit >= 16, value);
    }
    const float2 halves = group_sum2(low, high, scene->sums);
    words[word] = (uint)halves.x | (uint)halves.y << 16;
  }
}
