// Pyramidal Lucas-Kanade between two pictures, with OpenCV's windows, criteria and units. It is a program of
// its own, which shares the tracker's pyramids and lanes. Each channel has a pyramid, after that of the one
// before.
//
// Each lane walks down strips of the window that are VECTOR pixels wide, and so reads every row only once.

// A GPU keeps the window in registers, so its size is compiled in. For a CPU, that size is only a bound.
#if VECTOR == 1
#define SIZE_OF(window, channels) ((int3)(WINDOW_WIDTH, WINDOW_HEIGHT, CHANNELS))
#else
#define SIZE_OF(window, channels) ((int3)(window, channels))
#endif
#define STRIPS(width) (((width) + VECTOR * LANES - 1) / (VECTOR * LANES))
#define PATCH_PIECES (CHANNELS * STRIPS(WINDOW_WIDTH) * WINDOW_HEIGHT)

// No GPU has the registers for more, and the code would only grow.
#if PATCH_PIECES > 64
#define UNROLL_PATCH
#else
#define UNROLL_PATCH UNROLL_PIECES
#endif
#define FOR_STRIPS(size)                                          \
  UNROLL_PATCH for (int channel = 0; channel < size.z; ++channel) \
  UNROLL_PATCH for (int strip = 0; strip < STRIPS(size.x); ++strip)
#define PIECE(size, row) ((channel * STRIPS(size.x) + strip) * size.y + (row))

#define OVERHANG 2.0f                         // How far outside a level the window's centre may go.
#define SCHARR_UNIT (32.0f / 3 * PIXEL_UNIT)  // Of the gradients below, in a gray level a pixel.

#if VECTOR == 8

// Eight pixels of one channel. It reads up to the end of the ninth.
INLINE vint load_channel(global const uchar* p, int channels) {
  if (channels == 1) return load_bytes(p);
  if (channels == 3) {
    global const loose_uchar8* bytes = (global const loose_uchar8*)p;
    return CONVERT((uchar8)(bytes[0].s036, bytes[1].s147, bytes[2].s25), int8);
  }
  const vint index = VECTOR_INDEX * channels;
  return (int8)GATHER(uchar, p, index);
}

// The right-hand padding comes last, and covers what the last vector wrote there.
INLINE void import_row(global ushort* out, global const uchar* line, int channels, Level shape, int padding) {
  for (int x = -padding; x < 0; x += VECTOR) store_pixels(out + x, PIXEL_UNIT * line[0]);
  for (int x = 0; x < shape.width; x += VECTOR)
    store_pixels(out + x, PIXEL_UNIT * load_channel(line + x * channels, channels));
  const ushort edge = PIXEL_UNIT * line[(shape.width - 1) * channels];
  for (int x = shape.width; x < shape.stride - padding; ++x) out[x] = edge;
}

#else

INLINE void import_row(global ushort* out, global const uchar* line, int channels, Level shape, int padding) {
  const int x = (int)get_global_id(0) - padding;
  if (x < shape.stride - padding) out[x] = PIXEL_UNIT * line[CLAMP(x, 0, shape.width - 1) * channels];
}

#endif

// Writes the first level of every channel's pyramid.
kernel void import_picture(constant Settings* settings, Step step, global ushort* restrict pyramids,
                           global const uchar* restrict picture, int channels) {
  BEGIN_ROW(0);
  global ushort* out = pyramid + shape.origin + row * shape.stride;
  global const uchar* line = picture + y * shape.width * channels;
  for (int channel = 0; channel < channels; ++channel, ++line, out += settings->pyramid_size) {
    // A constant count gives the usual cases a loop without branches.
    if (channels == 1) import_row(out, line, 1, shape, padding);
    else if (channels == 3) import_row(out, line, 3, shape, padding);
    else import_row(out, line, channels, shape, padding);
  }
}

// One level of a picture.
typedef struct {
  Image image;  // The first channel.
  int plane;    // From one channel to the next.
} Layers;

// The window of the first picture. Its gradients are weighted, and 0 outside the window and the picture.
typedef struct {
  vfloat value[PATCH_PIECES];
  vfloat dx[PATCH_PIECES];
  vfloat dy[PATCH_PIECES];
} Patch;

typedef struct {
  float4 texture;     // Σ gradient·gradientᵀ.
  float4 matrix;      // Σ weight·gradient·gradientᵀ.
  float2 projection;  // Σ weight·gradient·value.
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
INLINE global const ushort* strip_top(const Layers* layers, int2 cell, int3 size, int channel, int strip) {
  return layers->image.origin + channel * layers->plane + cell.y * layers->image.stride + cell.x +
         MIN(PIECE_START(strip), size.x - 1);
}

INLINE vfloat pixels_at(global const ushort* p) {
  return to_float(load_pixels(p));
}

// Asks a CPU for all the rows around a window at once. It would otherwise wait for them a few at a time.
INLINE void fetch_window(const Layers* layers, float2 corner, int3 size) {
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
  for (int channel = 0; channel < size.z; ++channel) {
    global const ushort* p = strip_top(layers, cell_of(corner) - 1, size, channel, 0);
    for (int row = 0; row < size.y + 3; ++row, p += layers->image.stride) {
      __builtin_prefetch((const void*)(size_t)p);
      __builtin_prefetch((const void*)(size_t)(p + size.x + 4));
    }
  }
#endif
}

// The window's columns and rows that lie in the picture, if its first pixel is at `corner`: the first of
// each, then the last.
INLINE float4 part_inside(const Layers* layers, float2 corner, int3 size) {
  return (float4)(-0.5f - corner, MIN(layers->image.last + 0.5f - corner, to_float2(size.xy - 1)));
}

// Samples the window whose first pixel is at `corner`, and takes its Scharr gradients. Only the part that is
// also in the second picture, around `target`, has weight.
//
// A coarse level only has to come near, so its `corner` is a whole pixel and its weights are even, which
// reach furthest. On the `finest`, they fall to a half along each axis, since the window's rim most often
// moves differently. A steeper fall would let more noise in.
INLINE PatchSums sample_patch(const Layers* layers, float2 corner, float2 target, int3 size, bool finest,
                              Patch* patch, local float* sums) {
  const int2 cell = cell_of(corner);
  const int stride = layers->image.stride;
  const float2 part = corner - to_float2(cell), reach = 0.5f * to_float2(size.xy - 1);
  const float4 own = part_inside(layers, corner, size), other = part_inside(layers, target, size);
  const float4 both = (float4)(MAX(own.xy, other.xy), MIN(own.zw, other.zw));
  const float2 fall = 0.5f / ((reach + 1) * (reach + 1));
  vfloat xx = 0, xy = 0, yy = 0, xv = 0, yv = 0, txx = 0, txy = 0, tyy = 0;
  FOR_STRIPS(size) {
    global const ushort* p = strip_top(layers, cell, size, channel, strip) - stride;
    const vfloat column = to_float(PIECE_START(strip) + VECTOR_INDEX);
    const vfloat inside = WHERE(column >= own.x && column <= own.z, 1);
    const vfloat across = WHERE(column >= both.x && column <= both.z,
                                finest ? 1 - fall.x * (column - reach.x) * (column - reach.x) : (vfloat)1);
    vfloat left_above = 0, centre_above = 0, right_above = 0;
    vfloat value = 0, slope = 0, slope_above = 0, smooth = 0, smooth_above = 0;
    UNROLL_PATCH
    for (int row = finest ? -3 : -2; row < size.y; ++row, p += stride) {
      vfloat left = pixels_at(p - 1), centre = pixels_at(p), right = pixels_at(p + 1);
      if (finest) {
        const vfloat l = left + part.x * (centre - left), c = centre + part.x * (right - centre),
                     r = right + part.x * (pixels_at(p + 2) - right);
        left = left_above + part.y * (l - left_above);
        centre = centre_above + part.y * (c - centre_above);
        right = right_above + part.y * (r - right_above);
        left_above = l, centre_above = c, right_above = r;
      }
      const vfloat slope_below = right - left, smooth_below = left + right + 10.0f / 3 * centre;
      if (row >= 0) {
        const vfloat gx = slope_above + slope_below + 10.0f / 3 * slope, gy = smooth_below - smooth_above;
        vfloat weight = row >= both.y && row <= both.w ? across : (vfloat)0;
        if (finest) weight *= 1 - fall.y * square(row - reach.y);
        const vfloat dx = weight * gx, dy = weight * gy;
        const int i = PIECE(size, row);
        patch->value[i] = value, patch->dx[i] = dx, patch->dy[i] = dy;
        xx += dx * gx, xy += dx * gy, yy += dy * gy, xv += dx * value, yv += dy * value;
        if (finest && row >= own.y && row <= own.w)
          txx += inside * gx * gx, txy += inside * gx * gy, tyy += inside * gy * gy;
      }
      value = centre, slope_above = slope, slope = slope_below, smooth_above = smooth, smooth = smooth_below;
    }
  }
  const float4 matrix = group_sum(xx, xy, xy, yy, sums);
  const PatchSums result = {finest ? group_sum(txx, txy, txy, tyy, sums) : matrix, matrix,
                            group_sum2(xv, yv, sums)};
  return result;
}

// Σ weight·gradient·picture with the window's corner on each of the four pixels around a cell: left and right
// of `top`, then of `bottom`.
typedef struct {
  float4 top;
  float4 bottom;
} CellSums;

INLINE CellSums correlate(const Layers* layers, int2 cell, int3 size, const Patch* patch, local float* sums) {
  vfloat ax = 0, ay = 0, bx = 0, by = 0, cx = 0, cy = 0, ex = 0, ey = 0;
  FOR_STRIPS(size) {
    global const ushort* p = strip_top(layers, cell, size, channel, strip);
    vfloat left = pixels_at(p), right = pixels_at(p + 1);
    UNROLL_PATCH
    for (int row = 0; row < size.y; ++row) {
      const vfloat dx = patch->dx[PIECE(size, row)], dy = patch->dy[PIECE(size, row)];
      ax += dx * left, ay += dy * left, bx += dx * right, by += dy * right;
      p += layers->image.stride;
      left = pixels_at(p), right = pixels_at(p + 1);
      cx += dx * left, cy += dy * left, ex += dx * right, ey += dy * right;
    }
  }
  const CellSums result = {group_sum(ax, ay, bx, by, sums), group_sum(cx, cy, ex, ey, sums)};
  return result;
}

// Gauss-Newton steps from `p`, until they converge or leave the level. Bilinear sampling is linear, so
// the sums at a cell's corners give every step that starts in that cell, without a look at the picture.
INLINE float2 descend(constant Settings* settings, const Layers* layers, float2 p, int3 size,
                      const Patch* patch, PatchSums old, local float* sums) {
  const float4 inverse = invert(old.matrix) * (SCHARR_UNIT / PIXEL_UNIT);
  const float2 reach = 0.5f * to_float2(size.xy - 1);
  float2 previous = INFINITY;
  int2 known = INT_MIN;
  CellSums around = {(float4)0, (float4)0};
  for (int iteration = 0; iteration < settings->max_iterations; ++iteration) {
    const int2 cell = cell_of(p - reach);
    if (cell.x != known.x || cell.y != known.y) around = correlate(layers, cell, size, patch, sums);
    known = cell;
    const float2 part = p - reach - to_float2(cell);
    const float4 sides = around.top + part.y * (around.bottom - around.top);
    const float2 delta = apply(inverse, old.projection - sides.xy - part.x * (sides.zw - sides.xy));
    p += delta;
    if (!within((float4)(0, 0, layers->image.last), p, -OVERHANG)) break;
    if (norm2(delta) <= square(settings->epsilon)) break;
    // It swings between two places, and the answer is between them.
    if (MAX(square(delta.x + previous.x), square(delta.y + previous.y)) < 1e-4f) return p - 0.5f * delta;
    previous = delta;
  }
  return p;
}

// The mean absolute difference between the patch and the window at `corner`, in gray levels.
INLINE float patch_difference(const Layers* layers, float2 corner, int3 size, const Patch* patch,
                              local float* sums) {
  const int2 cell = cell_of(corner);
  const float2 part = corner - to_float2(cell);
  vfloat sum = 0;
  FOR_STRIPS(size) {
    global const ushort* p = strip_top(layers, cell, size, channel, strip);
    vfloat above = 0, strip_sum = 0;
    UNROLL_PATCH
    for (int row = -1; row < size.y; ++row, p += layers->image.stride) {
      const vfloat left = pixels_at(p), below = left + part.x * (pixels_at(p + 1) - left);
      if (row >= 0) {
        const vfloat difference = above + part.y * (below - above) - patch->value[PIECE(size, row)];
        strip_sum += MAX(difference, -difference);
      }
      above = below;
    }
    sum += WHERE(PIECE_START(strip) + VECTOR_INDEX < size.x, strip_sum);
  }
  return group_total(sum, sums) / (PIXEL_UNIT * size.x * size.y * size.z);
}

// `unit` turns sums over the window into means in (gray levels a pixel)².
INLINE bool is_invertible(float4 matrix, float unit) {
  const float4 mean = matrix * unit;
  return determinant(mean) > FLT_EPSILON * MAX(1.0f, 4 * mean.x * mean.w);
}

// A point is its start and its guess, and a result is its position, its difference and its eigenvalue. The
// difference is negative for a point that was not found. `step.ring` and `following` are the first pyramids
// of the two pictures.
GROUP_KERNEL void follow_pair(constant Settings* settings, Step step, global const ushort* pyramids,
                              int following, int channels, int2 window, global const float4* points,
                              global float4* results) {
  local float sums[SUM_SCRATCH];
  const int3 size = SIZE_OF(window, channels);
  const float2 reach = 0.5f * to_float2(size.xy - 1);
  const float unit = 1 / (square(SCHARR_UNIT) * size.x * size.y);
  const Scene before = make_scene(settings, step, pyramids, sums);
  Scene after = before;
  after.ring = following;
  const float4 point = points[get_group_id(0)];
  float2 position = point.zw;
  float difference = -1, eigenvalue = 0;
  // A guess will do if its window touches the picture. Neither test passes NaN.
  bool gone = !within(step.picture + (float4)(-reach, reach), position, -1);
  const int coarsest = within(step.picture, point.xy, -0.5f) ? settings->lk_levels - 1 : -1;
  for (int level = coarsest; level >= 0; --level) {
    const Layers from = {image_at(&before, 0, level), settings->pyramid_size};
    const Layers to = {image_at(&after, 0, level), settings->pyramid_size};
    const float scale = from.image.scale;
    const float2 exact = point.xy * scale - reach;
    const float2 corner = level > 0 ? to_float2(cell_of(exact + 0.5f)) : exact, offset = corner - exact;
    const float2 start = CLAMP(position * scale + offset, (float2)-OVERHANG, to.image.last + OVERHANG);
    if (level < 2) {  // The coarser ones stay in the cache.
      fetch_window(&from, corner, size);
      fetch_window(&to, start - reach, size);
    }
    Patch patch;
    const PatchSums old = level > 0 ? sample_patch(&from, corner, start - reach, size, false, &patch, sums)
                                    : sample_patch(&from, corner, start - reach, size, true, &patch, sums);
    eigenvalue = MAX(unit * eigenvalues(old.texture.x, old.texture.y, old.texture.w).y, 0.0f);
    if (gone || eigenvalue < settings->min_eigenvalue || !is_invertible(old.matrix, unit)) continue;
    const float2 end = descend(settings, &to, start, size, &patch, old, sums);
    position = (end - offset) / scale;
    // Pulled back once more, a point that has left the picture would settle on something else.
    gone = level < coarsest && !within((float4)(0, 0, to.image.last), end, -OVERHANG);
    if (level == 0 && within(step.picture, position, -0.5f))
      difference = patch_difference(&to, position - reach, size, &patch, sums);
  }
  if (LANE == 0) results[get_group_id(0)] = (float4)(position, difference, eigenvalue);
}
