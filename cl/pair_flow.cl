// Pyramidal Lucas-Kanade between two pictures, with OpenCV's windows, criteria and units. It is a program of
// its own, which shares the tracker's pyramids and lanes.
//
// Each lane walks down strips of the window that are VECTOR pixels wide, and so reads every row only once.

// A GPU keeps the window in registers, so its size is compiled in. For a CPU, that size is only a bound.
#if VECTOR == 1
#define SIZE_OF(window) ((int2)(WINDOW_WIDTH, WINDOW_HEIGHT))
#else
#define SIZE_OF(window) (window)
#endif
#define STRIPS(width) (((width) + VECTOR * LANES - 1) / (VECTOR * LANES))
#define PATCH_PIECES (STRIPS(WINDOW_WIDTH) * WINDOW_HEIGHT)

#define OVERHANG 2.0f             // How far outside a level the window's centre may go.
#define SCHARR_UNIT (32.0f / 3 * PIXEL_UNIT)  // Of the gradients below, in a gray level a pixel.

// The window of the first picture. Its gradients are 0 outside the window and the picture.
typedef struct {
  vfloat value[PATCH_PIECES];
  vfloat dx[PATCH_PIECES];
  vfloat dy[PATCH_PIECES];
} Patch;

typedef struct {
  float4 matrix;      // Σ gradient·gradientᵀ.
  float2 projection;  // Σ gradient·value.
} PatchSums;

INLINE float2 to_float2(int2 v) {
  return (float2)(v.x, v.y);
}

// The pixel at or before `p`, which may lie in the padding.
INLINE int2 cell_of(float2 p) {
  const int2 cut = (int2)((int)p.x, (int)p.y);
  return cut + (to_float2(cut) > p);
}

// Lanes past the window's last column repeat it, so that they read nothing beyond the padding.
INLINE int strip_column(int strip, int2 size) {
  return MIN(PIECE_START(strip), size.x - 1);
}

INLINE vfloat pixels_at(global const ushort* p) {
  return to_float(load_pixels(p));
}

// Samples the window whose first pixel is at `corner`, and takes its Scharr gradients.
INLINE PatchSums sample_patch(const Image* image, float2 corner, int2 size, bool whole, Patch* patch, local float* sums) {
  const int2 cell = cell_of(corner);
  const float2 part = corner - to_float2(cell);
  const float2 low = -0.5f - corner, high = MIN(low + image->last + 1, to_float2(size - 1));
  vfloat xx = 0, xy = 0, yy = 0, xv = 0, yv = 0;
#ifdef MEAN
  vfloat sx = 0, sy = 0, sv = 0, sw = 0;
#endif
  UNROLL_PIECES
  for (int strip = 0; strip < STRIPS(size.x); ++strip) {
    global const ushort* p = image->origin + (cell.y - 1) * image->stride + cell.x + strip_column(strip, size);
    const vfloat column = to_float(PIECE_START(strip) + VECTOR_INDEX);
    const vfloat inside = WHERE(column >= low.x && column <= high.x, 1);
    vfloat left_above = 0, centre_above = 0, right_above = 0;
    vfloat value = 0, slope = 0, slope_above = 0, smooth = 0, smooth_above = 0;
    UNROLL_PIECES
    for (int row = whole ? -2 : -3; row < size.y; ++row, p += image->stride) {
      vfloat left = pixels_at(p - 1), centre = pixels_at(p), right = pixels_at(p + 1);
      if (!whole) {
        const vfloat l = left + part.x * (centre - left), c = centre + part.x * (right - centre),
                     r = right + part.x * (pixels_at(p + 2) - right);
        left = left_above + part.y * (l - left_above);
        centre = centre_above + part.y * (c - centre_above);
        right = right_above + part.y * (r - right_above);
        left_above = l, centre_above = c, right_above = r;
      }
      const vfloat slope_below = right - left, smooth_below = left + right + 10.0f / 3 * centre;
      if (row >= 0) {
        vfloat weight = row >= low.y && row <= high.y ? inside : (vfloat)0;
#ifdef TAPER
        if (TAPER_AT) {const vfloat u = (column - 0.5f*(size.x-1)) / (0.5f*(size.x+1)); weight *= (1 - TAPER*u*u) * (1 - TAPER*square((row - 0.5f*(size.y-1)) / (0.5f*(size.y+1))));}
#endif
        const vfloat gx = slope_above + slope_below + 10.0f / 3 * slope, gy = smooth_below - smooth_above;
        const vfloat dx = weight * gx, dy = weight * gy;
        const int i = strip * size.y + row;
        patch->value[i] = value, patch->dx[i] = dx, patch->dy[i] = dy;
        xx += dx * gx, xy += dx * gy, yy += dy * gy, xv += dx * value, yv += dy * value;
      }
      value = centre, slope_above = slope, slope = slope_below, smooth_above = smooth, smooth = smooth_below;
    }
  }
  const PatchSums result = {group_sum(xx, xy, xy, yy, sums), group_sum2(xv, yv, sums)};
  return result;
}

// Σ gradient·picture with the window's corner on each of the four pixels around a cell: left and right of
// `top`, then of `bottom`.
typedef struct {
  float4 top;
  float4 bottom;
} CellSums;

INLINE CellSums correlate(const Image* image, int2 cell, int2 size, const Patch* patch, local float* sums) {
  vfloat ax = 0, ay = 0, bx = 0, by = 0, cx = 0, cy = 0, ex = 0, ey = 0;
  UNROLL_PIECES
  for (int strip = 0; strip < STRIPS(size.x); ++strip) {
    global const ushort* p = image->origin + cell.y * image->stride + cell.x + strip_column(strip, size);
    vfloat left = pixels_at(p), right = pixels_at(p + 1);
    UNROLL_PIECES
    for (int row = 0; row < size.y; ++row) {
      const vfloat dx = patch->dx[strip * size.y + row], dy = patch->dy[strip * size.y + row];
      ax += dx * left, ay += dy * left, bx += dx * right, by += dy * right;
      p += image->stride;
      left = pixels_at(p), right = pixels_at(p + 1);
      cx += dx * left, cy += dy * left, ex += dx * right, ey += dy * right;
    }
  }
  const CellSums result = {group_sum(ax, ay, bx, by, sums), group_sum(cx, cy, ex, ey, sums)};
  return result;
}

// Gauss-Newton steps from `p`, until they converge or leave the level. Bilinear sampling is linear, so
// the sums at a cell's corners give every step that starts in that cell, without a look at the picture.
INLINE float2 descend(constant Settings* settings, const Image* image, float2 p, int2 size, const Patch* patch,
                      PatchSums old, local float* sums) {
  const float4 inverse = invert(old.matrix) * (SCHARR_UNIT / PIXEL_UNIT);
  const float2 reach = 0.5f * to_float2(size - 1);
  float2 previous = INFINITY;
  int2 known = INT_MIN;
  CellSums around = {(float4)0, (float4)0};
  for (int iteration = 0; iteration < settings->max_iterations; ++iteration) {
    const int2 cell = cell_of(p - reach);
    if (cell.x != known.x || cell.y != known.y) around = correlate(image, cell, size, patch, sums);
    known = cell;
    const float2 part = p - reach - to_float2(cell);
    const float4 sides = around.top + part.y * (around.bottom - around.top);
    const float2 delta = apply(inverse, old.projection - sides.xy - part.x * (sides.zw - sides.xy));
    p += delta;
    if (!within((float4)(0, 0, image->last), p, -OVERHANG) || norm2(delta) <= square(settings->epsilon)) break;
    if (MAX(square(delta.x + previous.x), square(delta.y + previous.y)) < 1e-4f) return p - 0.5f * delta;
    previous = delta;
  }
  return p;
}

// The mean absolute difference between the patch and the window at `corner`, in gray levels.
INLINE float patch_difference(const Image* image, float2 corner, int2 size, const Patch* patch,
                              local float* sums) {
  const int2 cell = cell_of(corner);
  const float2 part = corner - to_float2(cell);
  vfloat sum = 0;
  UNROLL_PIECES
  for (int strip = 0; strip < STRIPS(size.x); ++strip) {
    global const ushort* p = image->origin + cell.y * image->stride + cell.x + strip_column(strip, size);
    vfloat above = 0, strip_sum = 0;
    UNROLL_PIECES
    for (int row = -1; row < size.y; ++row, p += image->stride) {
      const vfloat left = pixels_at(p), below = left + part.x * (pixels_at(p + 1) - left);
      if (row >= 0) {
        const vfloat difference = above + part.y * (below - above) - patch->value[strip * size.y + row];
        strip_sum += MAX(difference, -difference);
      }
      above = below;
    }
    sum += WHERE(PIECE_START(strip) + VECTOR_INDEX < size.x, strip_sum);
  }
  return group_total(sum, sums) / (PIXEL_UNIT * size.x * size.y);
}

// A point is its start and its guess, and a result is its position, its difference and its eigenvalue. The
// difference is negative for a point that was not found. `step.ring` is the first picture's pyramid.
GROUP_KERNEL void follow_pair(constant Settings* settings, Step step, global const ushort* pyramids,
                              int following, int2 window, global const float4* points, global float4* results) {
  local float sums[SUM_SCRATCH];
  const int2 size = SIZE_OF(window);
  const float2 reach = 0.5f * to_float2(size - 1);
  const Scene before = make_scene(settings, step, pyramids, sums);
  Scene after = before;
  after.ring = following;
  const float4 point = points[get_group_id(0)];
  float2 position = point.zw;
  float difference = -1, eigenvalue = 0;
  // The comparisons are false for NaN.
  const bool usable = within(step.picture, point.xy, -0.5f) && norm2(position) < INFINITY;
  for (int level = usable ? settings->lk_levels - 1 : -1; level >= 0; --level) {
    const Image from = image_at(&before, 0, level), to = image_at(&after, 0, level);
    Patch patch;
    const float2 corner = point.xy * from.scale - reach;
    float2 offset = 0;
    PatchSums old;
#ifndef EXACT
    if (level > 0) {
      const float2 whole = to_float2(cell_of(corner + 0.5f));
      offset = whole - corner;
      old = sample_patch(&from, whole, size, true, &patch, sums);
    } else
#endif
      old = sample_patch(&from, corner, size, false, &patch, sums);
    const float4 mean = old.matrix * (1 / (square(SCHARR_UNIT) * size.x * size.y));
    eigenvalue = MAX(eigenvalues(mean.x, mean.y, mean.w).y, 0.0f);
    if (eigenvalue < settings->min_eigenvalue || !(determinant(mean) > FLT_EPSILON * MAX(1.0f, mean.x * mean.w))) continue;
    const float2 start = CLAMP(position * to.scale + offset, (float2)-OVERHANG, to.last + OVERHANG);
    const float2 end = descend(settings, &to, start, size, &patch, old, sums);
#ifdef KEEP
    if (level > 0 && !within((float4)(0, 0, to.last), end, -OVERHANG)) continue;
#endif
    position = (end - offset) / to.scale;
    if (level == 0 && within(step.picture, position, -0.5f))
      difference = patch_difference(&to, position - reach, size, &patch, sums);
  }
  if (LANE == 0) results[get_group_id(0)] = (float4)(position, difference, eigenvalue);
}
