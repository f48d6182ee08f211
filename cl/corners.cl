// Shi-Tomasi corners. A corner is a true local maximum of the score, wherever the grid lies; the grid only
// thins them out. A cell's best corner is one word, so that atomic_max picks it in any order of work:
// 12 bits of score (5 of exponent, 7 of mantissa), then y and x within the cell, in sixteenths of a pixel.

#define TILE_SPAN (TILE_WIDTH + 6)
#define TILE_LANES (MAX_GROUP < TILE_SPAN ? MAX_GROUP : TILE_SPAN)
#define SCORE_BIAS (119 << 7)  // The exponent of 2⁻⁸.

// Corners are searched for in batches, once a few percent of the tracks have ended.
INLINE bool wants_corners(constant Settings* settings, global const FrameCounts* frame_counts) {
  return 100 * (frame_counts->seen + frame_counts->found) < REFILL_PERCENT * settings->max_features;
}

// The top of the parabola through three values, of which the middle one is the largest.
INLINE float peak_offset(float before, float peak, float after) {
  return 0.5f * (after - before) / MAX(2 * peak - before - after, 1e-9f);
}

INLINE void offer_corner(constant Settings* settings, local const float* score, int x, int y,
                         global uint* candidates) {
  const int fine_x = (int)(16 * (x + peak_offset(score[-1], *score, score[1])) + 0.5f);
  const int fine_y = (int)(16 * (y + peak_offset(score[-TILE_SPAN], *score, score[TILE_SPAN])) + 0.5f);
  const int side = 16 * settings->cell, column = fine_x / 16 / settings->cell,
            row = fine_y / 16 / settings->cell;
  const uint strength = (as_uint(*score) >> 16) - SCORE_BIAS;
  atomic_max(candidates + row * settings->columns + column,
             strength << 20 | (fine_y - row * side) << 10 | (fine_x - column * side));
}

// The products of the gradients in VECTOR columns, smoothed downwards by [1 2 3 2 1].
INLINE void sum_columns(global const ushort* p, int stride, local float* xx, local float* xy,
                        local float* yy) {
  vfloat a[5] = {0, 0, 0, 0, 0}, b[5] = {0, 0, 0, 0, 0}, c[5] = {0, 0, 0, 0, 0};
  for (int row = -4; row < TILE_HEIGHT + 2; ++row, p += stride) {
    const vfloat dx = to_float(load_pixels(p + 1) - load_pixels(p - 1));
    const vfloat dy = to_float(load_pixels(p + stride) - load_pixels(p - stride));
#pragma unroll
    for (int i = 0; i < 4; ++i) a[i] = a[i + 1], b[i] = b[i + 1], c[i] = c[i + 1];
    a[4] = dx * dx, b[4] = dx * dy, c[4] = dy * dy;
    if (row < 0) continue;
    STORE(local, xx + row * TILE_SPAN, a[0] + a[4] + 2 * (a[1] + a[3]) + 3 * a[2]);
    STORE(local, xy + row * TILE_SPAN, b[0] + b[4] + 2 * (b[1] + b[3]) + 3 * b[2]);
    STORE(local, yy + row * TILE_SPAN, c[0] + c[4] + 2 * (c[1] + c[3]) + 3 * c[2]);
  }
}

INLINE vfloat sum_across(local const float* p) {
  return LOAD(local, p) + LOAD(local, p + 4) + 2 * (LOAD(local, p + 1) + LOAD(local, p + 3)) +
         3 * LOAD(local, p + 2);
}

// One group for each tile of the corner level.
kernel __attribute__((reqd_work_group_size(TILE_LANES, 1, 1))) void find_corners(
    constant Settings* settings, Step step, global const ushort* pyramids, global const FrameCounts* frame_counts,
    global uint* candidates) {
#define TILE_AREA (TILE_SPAN * (TILE_HEIGHT + 2))
  local float xx[TILE_AREA + 4], xy[TILE_AREA + 4], yy[TILE_AREA + 4], scores[TILE_AREA + 2];
  if (!wants_corners(settings, frame_counts)) return;
  const Scene scene = make_scene(settings, step, pyramids, 0);
  const Image image = image_at(&scene, 0, settings->corner_level);
  const int left = get_group_id(0) * TILE_WIDTH, top = get_group_id(1) * TILE_HEIGHT;
  for (int i = LANE; i < 4; i += TILE_LANES) xx[TILE_AREA + i] = xy[TILE_AREA + i] = yy[TILE_AREA + i] = 0;
  for (int i = LANE; i < 2; i += TILE_LANES) scores[TILE_AREA + i] = 0;
  for (int x = LANE * VECTOR; x < TILE_SPAN; x += TILE_LANES * VECTOR) {
    const int column = MIN(left + x - 3, (int)image.last.x);
    sum_columns(image.origin + (top - 3) * image.stride + column, image.stride, xx + x, xy + x, yy + x);
  }
  sync_lanes();
  for (int at = LANE * VECTOR; at < TILE_AREA; at += TILE_LANES * VECTOR) {
    const vfloat a = sum_across(xx + at), b = sum_across(xy + at), c = sum_across(yy + at);
    const float unit = 0.5f / (81 * 4 * PIXEL_UNIT * PIXEL_UNIT);
    STORE(local, scores + at, unit * (a + c - sqrt((a - c) * (a - c) + 4 * b * b)));
  }
  sync_lanes();
  // A new patch lies mostly in the picture.
  const float margin = MAX(5 * settings->spacing * image.scale, 3.0f);
  const float4 box = step.picture * image.scale;
  for (uint at = LANE * VECTOR; at < TILE_SPAN * TILE_HEIGHT; at += TILE_LANES * VECTOR) {
    local const float* p = scores + at + TILE_SPAN + 1;
    vfloat earlier = MAX(LOAD(local, p - 1), (vfloat)MIN_SCORE), later = LOAD(local, p + 1);
#pragma unroll
    for (int i = -1; i <= 1; ++i) {
      earlier = MAX(earlier, LOAD(local, p - TILE_SPAN + i));
      later = MAX(later, LOAD(local, p + TILE_SPAN + i));
    }
    const vint peak = LOAD(local, p) > earlier && LOAD(local, p) >= later;
    for (uint peaks = bit_mask(peak); peaks != 0;) {
      const int i = 31 - clz(peaks), column = at % TILE_SPAN + i, x = left + column, y = top + at / TILE_SPAN;
      peaks ^= 1u << i;
      if (column < TILE_WIDTH && within(box, (float2)(x, y), margin))
        offer_corner(settings, p + i, x, y, candidates);
    }
  }
}

// In pixels of the frame.
INLINE float2 corner_position(constant Settings* settings, int column, int row, uint candidate) {
  const float2 fine = (float2)(candidate & 1023, candidate >> 10 & 1023);
  return ((float2)(column, row) * (float)settings->cell + fine / 16) /
         settings->levels[settings->corner_level].scale;
}
