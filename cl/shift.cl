// The shift of the whole picture, by exhaustive search on thumbnails. It runs only when most tracks have
// failed: it gives them another start, and its correlation tells a jolt from a cut.

#define CORRELATION_STEPS 10000
#define BLANK_CONTRAST 4.0f  // A thumbnail with less shows nothing.

INLINE bool mostly_unmatched(global const FrameCounts* frame_counts) {
  return 2 * frame_counts->matched < frame_counts->attempted;
}

// Shifts reach 40% of the picture.
INLINE float2 shift_at(const Image* thumbnail, int index) {
  const float2 steps = (float2)(index % SHIFT_STEPS - SHIFT_STEPS / 2, index / SHIFT_STEPS - SHIFT_STEPS / 2);
  return steps * (thumbnail->last + 1) * (0.8f / (SHIFT_STEPS - 1));
}

INLINE float2 best_shift(const Scene* scene, global const FrameCounts* frame_counts) {
  const Image thumbnail = image_at(scene, 0, scene->settings->thumbnail_level);
  return shift_at(&thumbnail, frame_counts->best_shift & 0xffff) / thumbnail.scale;
}

// 1 if either frame is blank: nothing then speaks of a cut.
INLINE float best_correlation(global const FrameCounts* frame_counts) {
  return (float)(frame_counts->best_shift >> 16) / CORRELATION_STEPS - 1;
}

// One group for each shift.
GROUP_KERNEL void search_shift(constant Settings* settings, Step step, global const ushort* pyramids,
                               global FrameCounts* frame_counts) {
  local float sums[SUM_SCRATCH];
  if (!mostly_unmatched(frame_counts)) return;
  const Scene scene = make_scene(settings, step, pyramids, sums);
  const Image before = image_at(&scene, 1, settings->thumbnail_level);
  const Image after = image_at(&scene, 0, settings->thumbnail_level);
  const int index = get_group_id(0);
  const float2 shift = shift_at(&after, index);
  const float4 picture = step.picture * after.scale;
  const float2 corner = picture.xy + MAX(-shift, (float2)0), size = picture.zw - picture.xy - fabs(shift);
  const int width = MAX((int)size.x + 1, 0), height = MAX((int)size.y + 1, 0), across = PIECES_ACROSS(width);
  const Window old = window_at(&before, corner), now = window_at(&after, corner + shift);
  vfloat a = 0, b = 0, aa = 0, bb = 0, ab = 0;
  for (int piece = LANE; piece < across * height; piece += LANES) {
    const int2 place = piece_place(piece, across);
    const int column = place.x, offset = place.y * after.stride + column;
    const vfloat u = WHERE(column + VECTOR_INDEX < width, sample_window(&old, offset) - 128);
    const vfloat v = WHERE(column + VECTOR_INDEX < width, sample_window(&now, offset) - 128);
    a += u, b += v, aa += u * u, bb += v * v, ab += u * v;
  }
  const float share = 1.0f / MAX(width * height, 1);
  const float4 mean = group_sum(a, b, aa, bb, sums) * share;
  const float2 variance = MAX(mean.zw - mean.xy * mean.xy, (float2)1);
  float correlation = (group_total(ab, sums) * share - mean.x * mean.y) * rsqrt(variance.x * variance.y);
  correlation -= 0.3f * norm2(shift / (after.last + 1));  // Small overlaps agree more easily by chance.
  if (index == SHIFT_STEPS * SHIFT_STEPS / 2 && MIN(variance.x, variance.y) < square(BLANK_CONTRAST))
    correlation = 1;
  if (LANE == 0)
    atomic_max(&frame_counts->best_shift, (uint)(MAX(correlation + 1, 0.0f) * CORRELATION_STEPS) << 16 | index);
}
