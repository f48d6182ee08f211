// Reading the pyramids. Every level repeats its edge pixels for Settings::padding on all sides.

typedef struct {
  global const ushort* origin;
  int stride;
  float2 last;  // The bottom-right pixel.
  float scale;
} Image;

// What every step of tracking needs.
typedef struct {
  constant Settings* settings;
  global const ushort* pyramids;
  local float* sums;
  float4 picture;
  int ring;
} Scene;

INLINE Scene make_scene(constant Settings* settings, Step step, global const ushort* pyramids,
                        local float* sums) {
  const Scene scene = {settings, pyramids, sums, step.picture, step.ring};
  return scene;
}

INLINE Image image_at(const Scene* scene, int frames_ago, int level) {
  constant Level* shape = &scene->settings->levels[level];
  const size_t ring = (scene->ring + PYRAMID_RING - frames_ago) % PYRAMID_RING;
  const Image image = {scene->pyramids + ring * scene->settings->pyramid_size + shape->origin, shape->stride,
                       (float2)(shape->width - 1, shape->height - 1), shape->scale};
  return image;
}

// False for NaN.
INLINE bool within(float4 box, float2 p, float margin) {
  return p.x >= box.x + margin && p.y >= box.y + margin && p.x <= box.z - margin && p.y <= box.w - margin;
}

// `p` is within half a pixel of the frame.
INLINE bool on_mask(constant Settings* settings, global const uchar* mask, float2 p) {
  const int width = settings->levels[0].width, height = settings->levels[0].height;
  return mask[CLAMP((int)(p.y + 0.5f), 0, height - 1) * width + CLAMP((int)(p.x + 0.5f), 0, width - 1)] == 0;
}

// Picks the pairs of pixels at (column, row) and below it out of whole rows, which is several times as fast as
// fetching each. The places must lie in order along a line. False if they are too far apart.
INLINE bool pick_pairs(const Image* image, vint column, vint row, vint* top, vint* bottom) {
#ifdef PERMUTE_ROWS
  const int left = MIN(column.s0, column.s7), first = MIN(row.s0, row.s7), rows = MAX(row.s0, row.s7) - first;
  if (MAX(column.s0, column.s7) - left > 30 || rows > 3) return false;
  global const ushort* p = image->origin + first * image->stride + left;
  const int8 down = row - first, place = column - left + (down << 5), pair = place + ((place + 1) << 16);
#define PICK(i) permute_rows(p + (i)*image->stride, image->stride, pair)
  *top = PICK(0), *bottom = PICK(1);
  if (rows > 1) *top = down > 1 ? PICK(2) : *top, *bottom = down > 1 ? PICK(3) : *bottom;
#undef PICK
  return true;
#else
  return false;
#endif
}

// Bilinear samples, in gray levels. Those outside take the nearest edge's value.
INLINE vfloat sample_places(const Image* image, vfloat x, vfloat y, bool along_line) {
  x = CLAMP(x, (vfloat)0, (vfloat)image->last.x);
  y = CLAMP(y, (vfloat)0, (vfloat)image->last.y);
  const vint column = to_int(x), row = to_int(y), index = row * image->stride + column;
  const vfloat right = x - to_float(column), down = y - to_float(row);
  vfloat a, b, c, d;
  vint upper, lower;
  if (along_line && pick_pairs(image, column, row, &upper, &lower)) {
    a = to_float(upper & 0xffff), b = to_float(upper >> 16);
    c = to_float(lower & 0xffff), d = to_float(lower >> 16);
  } else {
    gather_pairs(image->origin, index, &a, &b);
    gather_pairs(image->origin + image->stride, index, &c, &d);
  }
  const vfloat top = a + right * (b - a), bottom = c + right * (d - c);
  return (top + down * (bottom - top)) * (1.0f / PIXEL_UNIT);
}

INLINE vfloat sample(const Image* image, vfloat x, vfloat y) {
  return sample_places(image, x, y, false);
}

// At coordinates of the frame that lie in order along a line, as those of a patch's row do.
INLINE vfloat sample_frame(const Image* image, vfloat x, vfloat y) {
  return sample_places(image, x * image->scale, y * image->scale, true);
}

// An upright window at a fractional position: all its samples share four weights.
typedef struct {
  global const ushort* top;
  global const ushort* bottom;
  float4 weights;
} Window;

// `corner` may lie in the padding.
INLINE Window window_at(const Image* image, float2 corner) {
  const int column = (int)(corner.x + 64) - 64, row = (int)(corner.y + 64) - 64;
  const float right = corner.x - column, down = corner.y - row;
  global const ushort* top = image->origin + row * image->stride + column;
  const Window window = {top, top + image->stride,
                         (float4)(1 - right, right, 1 - right, right) *
                             (float4)(1 - down, 1 - down, down, down) * (1.0f / PIXEL_UNIT)};
  return window;
}

INLINE vfloat sample_window(const Window* window, int offset) {
  return window->weights.x * to_float(load_pixels(window->top + offset)) +
         window->weights.y * to_float(load_pixels(window->top + offset + 1)) +
         window->weights.z * to_float(load_pixels(window->bottom + offset)) +
         window->weights.w * to_float(load_pixels(window->bottom + offset + 1));
}
