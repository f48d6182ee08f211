// Which corners to take first: precise ones, in empty regions, that will stay in view.

#define PRIORITIES 1024
#define PRIORITY_OCTAVE 16  // Steps for each doubling.

typedef struct {
  float2 flow;    // The mean of the tracks around.
  float crowd;    // From 0, with no track or stronger corner around, to 1.
  bool near_bad_corner;   // A bad corner was here.
  bool shadowed;  // A track or a stronger corner is within half a cell.
} Surroundings;

// A corner that the mask's edge makes, or whose patch is partly masked, is no use.
INLINE bool near_mask(constant Settings* settings, global const uchar* mask, float2 p) {
  const float step = 2 * patch_spacing(settings, false);
  for (int y = -2; y <= 2; ++y) {
    for (int x = -2; x <= 2; ++x) {
      if (on_mask(settings, mask, p + (float2)(x, y) * step)) return true;
    }
  }
  return false;
}

// How well a whole patch fixes its position: its weaker gradient over the misfit that both will cause.
INLINE float patch_quality(const Scene* scene, float2 p) {
  const Image image = image_at(scene, 0, scene->settings->descriptor_level);
  global const ushort* corner =
      image.origin + ((int)(p.y * image.scale) - 3) * image.stride + (int)(p.x * image.scale) - 3;
  vfloat xx = 0, xy = 0, yy = 0;
  for (int i = 0; i < 64; i += VECTOR) {
    global const ushort* at = corner + (i >> 3) * image.stride + (i & 7);
    const vfloat dx = to_float(load_pixels(at + 1) - load_pixels(at - 1));
    const vfloat dy = to_float(load_pixels(at + image.stride) - load_pixels(at - image.stride));
    xx += dx * dx, xy += dx * dy, yy += dy * dy;
  }
  const float2 strength = eigenvalues(total(xx), total(xy), total(yy)) / (64 * 4 * PIXEL_UNIT * PIXEL_UNIT);
  return MAX(strength.y, 1e-3f) / (1 + 0.008f * (strength.x + strength.y));
}

INLINE Surroundings survey(constant Settings* settings, global const Track* tracks,
                           global const int* occupants, global const uint* candidates, int column, int row,
                           float2 p) {
  const int radius = settings->crowd_radius, cell = row * settings->columns + column;
  const float too_near = square(0.5f * settings->cell / settings->levels[settings->corner_level].scale);
  Surroundings result = {(float2)0, 0, false, false};
  int cells = 0, followed = 0;
  for (int y = MAX(row - radius, 0); y <= MIN(row + radius, settings->rows - 1); ++y) {
    for (int x = MAX(column - radius, 0); x <= MIN(column + radius, settings->columns - 1); ++x, ++cells) {
      const int other = y * settings->columns + x, occupant = occupants[other];
      const bool taken = occupant < BAD_CORNER_CELL;
      const bool stronger =
          candidates[other] > candidates[cell] || (candidates[other] == candidates[cell] && other < cell);
      result.crowd += taken ? 1 : 0.3f * stronger;
      if (taken) result.flow += tracks[occupant].velocity, ++followed;
      if (abs(x - column) > 1 || abs(y - row) > 1) continue;
      result.near_bad_corner |= occupant == BAD_CORNER_CELL;
      result.shadowed |= taken && norm2(tracks[occupant].position - p) < too_near;
      result.shadowed |= stronger && norm2(corner_position(settings, x, y, candidates[other]) - p) < too_near;
    }
  }
  result.flow /= MAX(followed, 1);
  result.crowd /= cells;
  return result;
}

// It will be at the edge within 25 frames and a tenth of the picture.
INLINE bool is_leaving(const Scene* scene, float2 p, float2 flow) {
  const float frames = MIN(25.0f, 0.1f * scene->settings->levels[0].width * rsqrt(norm2(flow) + 1e-3f));
  return !within(scene->picture, p + frames * flow, 12 * scene->settings->spacing);
}

// Gives each cell's corner a priority, or 0. One work-item for each cell.
kernel void rank_corners(constant Settings* settings, Step step, global const ushort* pyramids,
                         global const uchar* mask, global const Track* tracks, global const FrameCounts* frame_counts,
                         global const int* occupants, global const uint* candidates, global int* priorities) {
  const int column = get_global_id(0), row = get_global_id(1), cell = row * settings->columns + column;
  if (column >= settings->columns || !wants_corners(settings, frame_counts)) return;
  priorities[cell] = 0;
  if (candidates[cell] == 0 || occupants[cell] < BAD_CORNER_CELL) return;
  const float2 p = corner_position(settings, column, row, candidates[cell]);
  if (step.masked && near_mask(settings, mask, p)) return;
  const Surroundings around = survey(settings, tracks, occupants, candidates, column, row, p);
  if (around.shadowed) return;
  const Scene scene = make_scene(settings, step, pyramids, 0);
  const float log_score = (float)(candidates[cell] >> 20) / 128;
  const float merit = 3 * log2(patch_quality(&scene, p)) + 0.3f * log_score;
  const float penalty = CROWD_PENALTY * log2(1 + 60 * around.crowd) + BAD_CORNER_PENALTY * around.near_bad_corner +
                        LEAVING_PENALTY * is_leaving(&scene, p, around.flow);
  priorities[cell] = CLAMP((int)(PRIORITY_OCTAVE * (42 + merit - penalty)), 1, PRIORITIES - 1);
}
