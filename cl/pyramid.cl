// Building a pyramid. Each kernel writes a whole level with its padding: a GPU gives each pixel a work-item,
// a CPU each row.

// Writes `row` of the padded level from FILTER(x), the VECTOR pixels that start at x. AHEAD(x) fetches what
// the next row will read there.
#define WRITE_ROW(FILTER, AHEAD)                                                     \
  global ushort* out = pyramid + shape.origin + row * shape.stride;                  \
  const int last = shape.width - 1;                                                  \
  for (int x = (int)get_global_id(0) * VECTOR - padding; x < shape.stride - padding; \
       x += (int)get_global_size(0) * VECTOR) {                                      \
    vint pixels = FILTER(CLAMP(x, 0, last));                                         \
    if (VECTOR > 1 && (x < 0 || x + VECTOR > shape.width)) {                         \
      const vint edge = first_of(FILTER(x < 0 ? 0 : last));                          \
      pixels = x + VECTOR_INDEX < 0 || x + VECTOR_INDEX > last ? edge : pixels;      \
    }                                                                                \
    store_pixels(out + x, pixels);                                                   \
    fetch_ahead(out + x + shape.stride, 1);                                          \
    AHEAD(x);                                                                        \
  }

#define BEGIN_ROW(level)                                                          \
  const Level shape = settings->levels[level];                                    \
  const int padding = settings->padding, row = (int)get_global_id(1) - padding;   \
  if (row >= shape.height + padding) return;                                      \
  global ushort* pyramid = pyramids + (size_t)step.ring * settings->pyramid_size; \
  const int y = CLAMP(row, 0, shape.height - 1)

INLINE vint column_161(global const uchar* p, int up, int down) {
  return load_bytes(p + up) + 6 * load_bytes(p) + load_bytes(p + down);
}

// [1 6 1] in both directions, in PIXEL_UNIT: σ = 0.5, enough to make bilinear samples even.
INLINE vint blur_frame(global const uchar* line, int x, int last, int up, int down) {
  const vint centre = column_161(line + x, up, down);
  const vint left = x > 0 ? column_161(line + x - 1, up, down) : repeat_first(centre);
  vint right = x < last ? column_161(line + x + 1, up, down) : centre;
  if (x + VECTOR > last) right = x + VECTOR_INDEX == last ? centre : right;
  return (left + 6 * centre + right + 2) >> 2;
}

// The frame has VECTOR bytes to spare at its end. The plain method takes it as it is.
kernel void import_frame(constant Settings* settings, Step step, global ushort* restrict pyramids,
                         global const uchar* restrict frame) {
  BEGIN_ROW(0);
  global const uchar* line = frame + y * shape.width;
  const int up = y > 0 ? -shape.width : 0, down = y < shape.height - 1 ? shape.width : 0;
  const bool smooth = settings->affine;
#define IMPORT(x) (smooth ? blur_frame(line, x, last, up, down) : PIXEL_UNIT * load_bytes(line + (x)))
#define NEXT_LINE(x) fetch_ahead(line + 3 * shape.width + (x), 1)
  WRITE_ROW(IMPORT, NEXT_LINE)
}

// [1 4 6 4 1] down two columns at once, one in each half of a word. 12-bit pixels leave room for the sum.
INLINE vint column_pairs_14641(global const ushort* p, int stride) {
#if VECTOR == 8
#define PAIRS(row) as_uint8(*(global const loose_vint*)(p + (row)*stride))
  return as_int8(PAIRS(-2) + PAIRS(2) + 4 * (PAIRS(-1) + PAIRS(1)) + 6 * PAIRS(0));
#else
#define PAIRS(row) (*(global const uint*)(p + (row)*stride))
  return as_int(PAIRS(-2) + PAIRS(2) + 4 * (PAIRS(-1) + PAIRS(1)) + 6 * PAIRS(0));
#endif
}

INLINE vint halve_at(global const ushort* p, int stride) {
  const vint left = column_pairs_14641(p - 2, stride), centre = column_pairs_14641(p, stride);
  const vint right = column_pairs_14641(p + 2, stride);
  const vint odd = ((left >> 16) & 0xffff) + ((centre >> 16) & 0xffff);
  return ((left & 0xffff) + (right & 0xffff) + 4 * odd + 6 * (centre & 0xffff) + 128) >> 8;
}

kernel void halve_level(constant Settings* settings, Step step, global ushort* pyramids, int level) {
  BEGIN_ROW(level);
  const Level finer = settings->levels[level - 1];
  global const ushort* line = pyramid + finer.origin + 2 * y * finer.stride;
#define HALVE(x) halve_at(line + 2 * (x), finer.stride)
#define NEXT_LINES(x) \
  for (int i = 3; i <= 4; ++i) fetch_ahead(line + i * finer.stride + 2 * (x), 1)
  WRITE_ROW(HALVE, NEXT_LINES)
}

// Four bilinear samples, `reach` to each side of the pixel's centre.
INLINE vint shrink_at(const Image* finer, int x, int y, float ratio, float reach) {
  const vfloat u = to_float(x + VECTOR_INDEX) * ratio, v = y * ratio;
  vfloat sum = 0;
  for (int i = 0; i < 4; ++i)
    sum += sample(finer, u + (i & 1 ? reach : -reach), v + (i & 2 ? reach : -reach));
  return to_int(sum * (PIXEL_UNIT / 4) + 0.5f);
}

// Any other scale.
kernel void shrink_level(constant Settings* settings, Step step, global ushort* pyramids, int level) {
  BEGIN_ROW(level);
  const Scene scene = make_scene(settings, step, pyramids, 0);
  const Image finer = image_at(&scene, 0, level - 1);
  // The blur that keeps a level's own at that of halving, less the 1/6 that interpolation adds.
  const float ratio = finer.scale / shape.scale, reach = sqrt(MAX((ratio * ratio - 1) / 3 - 1.0f / 6, 0.0f));
#define SHRINK(x) shrink_at(&finer, x, y, ratio, reach)
  WRITE_ROW(SHRINK, (void))
}
