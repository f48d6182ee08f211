// A 360° frame has a seam, and stretches without bound at its poles. So it is tracked in the two charts of a
// Yin-Yang grid (Kageyama and Sato). Yin is the frame's own middle, whose core spans ±135° by ±45°. Yang is the
// same band turned so that it covers the seam and both poles. A track that leaves its chart's part of the
// sphere moves to the other chart, and goes on.

#define DEGREE 0.017453293f
#define HYSTERESIS (1.5f * DEGREE)  // So that a track on the border stays in one chart.

// Longitude and latitude in one chart become those in the other: (x, y, z) ↔ (y, x, −z).
#define TURN_OVER(type, longitude, latitude)                                             \
  {                                                                                      \
    const type level = cos(latitude);                                                    \
    const type x = sin(latitude), y = level * sin(longitude), z = -level * cos(longitude); \
    longitude = atan2(x, z), latitude = atan2(y, sqrt(x * x + z * z));                   \
  }

INLINE float2 turned_over(float2 angles) {
  float longitude = angles.x, latitude = angles.y;
  TURN_OVER(float, longitude, latitude)
  return (float2)(longitude, latitude);
}

INLINE bool is_yang(constant Settings* settings, float y) {
  return 2 * y > settings->levels[0].height - 1;
}

INLINE float2 chart_centre(constant Settings* settings, bool yang) {
  return (float2)(0.5f * settings->levels[0].width, (yang ? 0.75f : 0.25f) * settings->levels[0].height) - 0.5f;
}

INLINE float2 frame_centre(Charts charts) {
  return 0.5f * (float2)(charts.frame_width, charts.frame_height) - 0.5f;
}

// The frame's longitude and latitude at a pixel of a chart, and back.
INLINE float2 angles_at(constant Settings* settings, Charts charts, bool yang, float2 p) {
  const float2 angles = (p - chart_centre(settings, yang)) / charts.per_radian;
  return yang ? turned_over(angles) : angles;
}

INLINE float2 chart_pixel(constant Settings* settings, Charts charts, bool yang, float2 angles) {
  return chart_centre(settings, yang) + charts.per_radian * (yang ? turned_over(angles) : angles);
}

// Yin's part of the sphere is its core, and Yang's is the rest. Each reaches `slack` into the other's.
INLINE bool belongs_to(bool yang, float2 angles, float slack) {
  const float outside = MAX(fabs(angles.x) - 135 * DEGREE, fabs(angles.y) - 45 * DEGREE);
  return (yang ? -outside : outside) <= slack;
}

// Bilinear, and across the seam.
INLINE uchar sample_frame_bytes(Charts charts, global const uchar* frame, float x, float y) {
  y = CLAMP(y, 0.0f, charts.frame_height - 1.0f);
  const int column = (int)(x + 1) - 1, row = (int)y, last = charts.frame_width - 1;
  const int left = column < 0 ? last : MIN(column, last), right = column >= last ? 0 : column + 1;
  global const uchar* top = frame + row * charts.frame_width;
  global const uchar* bottom = row < charts.frame_height - 1 ? top + charts.frame_width : top;
  const float upper = top[left] + (x - column) * (top[right] - top[left]);
  const float lower = bottom[left] + (x - column) * (bottom[right] - bottom[left]);
  return (uchar)(upper + (y - row) * (lower - upper) + 0.5f);
}

// As in pyramid.cl, a GPU gives each pixel a work-item, and a CPU each row.
kernel void draw_charts(constant Settings* settings, Step step, Charts charts, global const uchar* restrict frame,
                        global uchar* restrict drawn) {
  const int width = settings->levels[0].width, height = settings->levels[0].height, row = get_global_id(1);
  if (row >= height) return;
  global uchar* out = drawn + row * width;
  if (!is_yang(settings, row)) {
    global const uchar* in =
        frame + (row + (charts.frame_height - height / 2) / 2) * charts.frame_width + (charts.frame_width - width) / 2;
    for (int column = get_global_id(0); column < width; column += get_global_size(0)) out[column] = in[column];
    return;
  }
  const float2 centre = chart_centre(settings, true), middle = frame_centre(charts);
  for (int column = get_global_id(0) * VECTOR; column < width; column += get_global_size(0) * VECTOR) {
    vfloat longitude = (to_float(column + VECTOR_INDEX) - centre.x) / charts.per_radian.x;
    vfloat latitude = (row - centre.y) / charts.per_radian.y;
    TURN_OVER(vfloat, longitude, latitude)
    float xs[VECTOR], ys[VECTOR];
    STORE(private, xs, middle.x + charts.per_radian.x * longitude);
    STORE(private, ys, middle.y + charts.per_radian.y * latitude);
    for (int i = 0; i < VECTOR && column + i < width; ++i)
      out[column + i] = sample_frame_bytes(charts, frame, xs[i], ys[i]);
  }
}

// Where corners may start: in each chart's own part, so that none starts twice.
kernel void mark_chart_parts(constant Settings* settings, Step step, Charts charts, global uchar* parts) {
  const int width = settings->levels[0].width, row = get_global_id(1);
  if (row >= settings->levels[0].height) return;
  const bool yang = is_yang(settings, row);
  for (int column = get_global_id(0); column < width; column += get_global_size(0))
    parts[row * width + column] = belongs_to(yang, angles_at(settings, charts, yang, (float2)(column, row)), HYSTERESIS);
}

kernel void mask_chart_parts(constant Settings* settings, Step step, global const uchar* parts,
                             global const uchar* mask, global uchar* masked_parts) {
  const int width = settings->levels[0].width, row = get_global_id(1);
  if (row >= settings->levels[0].height) return;
  for (int at = row * width + get_global_id(0); at < (row + 1) * width; at += get_global_size(0))
    masked_parts[at] = parts[at] * mask[at];
}

// Seeds come in pixels of the frame.
kernel void chart_seeds(constant Settings* settings, Step step, Charts charts, global Track* tracks) {
  global Track* track = tracks + get_global_id(0);
  if (track->state != SLOT_WAITING) return;
  const float2 angles = (track->position - frame_centre(charts)) / charts.per_radian;
  const bool yang = !belongs_to(false, angles, 0);
  track->position = chart_pixel(settings, charts, yang, angles);
  track->velocity = chart_pixel(settings, charts, yang, angles + track->velocity / charts.per_radian) - track->position;
}

INLINE float2 in_other_chart(constant Settings* settings, Charts charts, bool yang, float2 p) {
  return chart_pixel(settings, charts, !yang, angles_at(settings, charts, yang, p));
}

// Runs after `report`. Gives the host pixels of the frame, and moves tracks between the charts. The charts bend
// a patch differently, which no affine warp undoes, so a track that is seen takes a new one.
GROUP_KERNEL void cross_charts(constant Settings* settings, Step step, Charts charts, global const ushort* pyramids,
                               global Track* tracks, global Reference* references, global Record* records) {
  local float sums[SUM_SCRATCH];
  const int slot = get_group_id(0);
  global Track* track = tracks + slot;
  if (track->state != SLOT_SEEN && track->state != SLOT_MISSING) return;
  const float2 p = track->seen;
  const bool yang = is_yang(settings, p.y), seed = slot < settings->seeds;
  const float2 angles = angles_at(settings, charts, yang, p), pixel = frame_centre(charts) + charts.per_radian * angles;
  if (LANE == 0) records[step.first_record + slot].x = pixel.x, records[step.first_record + slot].y = pixel.y;
  if (belongs_to(yang, angles, HYSTERESIS)) return;

  const float2 there = in_other_chart(settings, charts, yang, p);
  // After a leap to the rim of its chart, the other may not hold it.
  if (!within(step.picture, there, 2) || is_yang(settings, there.y) == yang) return;
  const bool renews = settings->affine && track->state == SLOT_SEEN;
  const Scene scene = make_scene(settings, step, pyramids, sums);
  if (renews) store_reference(&scene, there, seed, references + slot);
  sync_lanes();
  if (LANE != 0) return;
  const float2 by_x = in_other_chart(settings, charts, yang, p + (float2)(2, 0)) - there;
  const float2 by_y = in_other_chart(settings, charts, yang, p + (float2)(0, 2)) - there;
  const float4 jacobian = 0.5f * (float4)(by_x.x, by_y.x, by_x.y, by_y.y);
  track->position = there + apply(jacobian, track->position - p);
  track->seen = there;
  track->velocity = apply(jacobian, track->velocity);
  track->warp = renews ? patch_spacing(settings, seed) * IDENTITY : multiply(jacobian, track->warp);
  track->warp_rate = multiply(multiply(jacobian, track->warp_rate), invert(jacobian));
}
