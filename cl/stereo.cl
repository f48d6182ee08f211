// Finding each track in the right picture of a stereo pair. The track's own reference patch is aligned there,
// so both cameras measure the same point. A match goes on from the last, or else from a search along the
// epipolar line.

#define SEARCH_SIDE 8
#define SEARCH_AREA (SEARCH_SIDE * SEARCH_SIDE)
#define SEARCH_PITCH 1.5f  // Between the samples of the search, in pixels of the descriptor level.
#define MAX_SEARCH_STEPS 160
#define STEPS_PAST_INFINITY 2  // Room for the calibration's error.
#define SEARCH_PERIOD 4        // Frames between searches for a track that was not found.
#define MIN_SEARCH_CORRELATION 0.6f
#define SEARCH_MARGIN 0.7f  // The best place must leave less than this share of any other's mismatch.
#define MIN_RIGHT_CORRELATION 0.8f
#define FIRST_RIGHT_SLACK 0.15f  // A slanted surface, such as a road, is sheared between the pictures.

// The right pixel start + t·(slope + t·bend), from infinity at t = 0 to the nearest depth at 1.
typedef struct {
  float4 warp;  // From the left picture to the right, at infinity.
  float2 start;
  float2 slope;
  float2 bend;
} EpipolarLine;

INLINE EpipolarLine epipolar_line(constant Settings* settings, global const EpipolarTable* table, int swapped,
                                  float2 p) {
  const float2 cell = (float2)(settings->levels[0].width, settings->levels[0].height) / (float)EPIPOLAR_CELLS;
  const int column = CLAMP((int)(p.x / cell.x), 0, EPIPOLAR_CELLS - 1);
  const int row = CLAMP((int)(p.y / cell.y), 0, EPIPOLAR_CELLS - 1);
  const float2 share = p / cell - (float2)(column, row);
#define NODE(x, y, i) table->nodes[swapped][row + (y)][column + (x)][i]
#define ALONG_ROW(y, i) (NODE(0, y, i) + share.x * (NODE(1, y, i) - NODE(0, y, i)))
#define AT_DEPTH(i) (ALONG_ROW(0, i) + share.y * (ALONG_ROW(1, i) - ALONG_ROW(0, i)))
  const float2 farthest = AT_DEPTH(0), middle = AT_DEPTH(1) - farthest, nearest = AT_DEPTH(2) - farthest;
  const float2 by_x = (NODE(1, 0, 0) - NODE(0, 0, 0)) / cell.x, by_y = (NODE(0, 1, 0) - NODE(0, 0, 0)) / cell.y;
  const EpipolarLine line = {(float4)(by_x.x, by_y.x, by_x.y, by_y.y), farthest, 4 * middle - nearest,
                             2 * nearest - 4 * middle};
  return line;
}

// The left picture around `p` as the right one would show it, with a mean of 0 and a norm of 1.
INLINE void take_search_patch(const Scene* left, float2 p, float4 warp, local float* patch) {
  const Image image = image_at(left, 0, left->settings->descriptor_level);
  const float4 axes = invert(warp) * SEARCH_PITCH;
  vfloat values[LANE_PIECES(SEARCH_AREA)], sum = 0, squares = 0;
  for (int i = 0; i < LANE_PIECES(SEARCH_AREA); ++i) {
    const int at = PIECE_START(i);
    const vfloat u = to_float(at % SEARCH_SIDE + VECTOR_INDEX) - 0.5f * (SEARCH_SIDE - 1);
    const float v = at / SEARCH_SIDE - 0.5f * (SEARCH_SIDE - 1);
    values[i] = sample(&image, p.x * image.scale + axes.x * u + axes.y * v,
                       p.y * image.scale + axes.z * u + axes.w * v) - 128;
    sum += values[i], squares += values[i] * values[i];
  }
  const float2 moments = group_sum2(sum, squares, left->sums);
  const float mean = moments.x / SEARCH_AREA, scale = 1 / sqrt(MAX(moments.y - mean * moments.x, 1.0f));
  sync_lanes();
  for (int i = 0; i < LANE_PIECES(SEARCH_AREA); ++i)
    STORE(local, patch + PIECE_START(i), (values[i] - mean) * scale);
  sync_lanes();
}

// One less the correlation of the patch with the windows around (x, y), in pixels of the level.
INLINE vfloat mismatch_at(const Image* image, local const float* patch, vfloat x, vfloat y) {
  vfloat sum = 0, squares = 0, products = 0;
  for (int row = 0; row < SEARCH_SIDE; ++row) {
    UNROLL_PIECES
    for (int column = 0; column < SEARCH_SIDE; ++column) {
      const vfloat value = sample(image, x + SEARCH_PITCH * (column - 0.5f * (SEARCH_SIDE - 1)),
                                  y + SEARCH_PITCH * (row - 0.5f * (SEARCH_SIDE - 1))) - 128;
      sum += value, squares += value * value, products += value * patch[row * SEARCH_SIDE + column];
    }
  }
  return 1 - products / sqrt(MAX(squares - sum * sum / SEARCH_AREA, (vfloat)1));
}

// Each lane tries places of its own, so that none waits for a sum. Returns the best place and its mismatch,
// which is 1 unless that place stands out.
INLINE float3 search_line(const Scene* right, EpipolarLine line, local const float* patch, local float* costs) {
  const Image image = image_at(right, 0, right->settings->descriptor_level);
  const float length = sqrt(norm2(line.slope + line.bend)) * image.scale;
  const int steps = (int)CLAMP(length, 1.0f, (float)(MAX_SEARCH_STEPS - STEPS_PAST_INFINITY - 1));
  const int pieces = (steps + STEPS_PAST_INFINITY) / (VECTOR * LANES) + 1;
  vfloat least = 1;
  for (int i = 0; i < pieces; ++i) {
    const vfloat t = to_float(PIECE_START(i) - STEPS_PAST_INFINITY + VECTOR_INDEX) / (float)steps;
    const vfloat x = line.start.x + t * (line.slope.x + t * line.bend.x);
    const vfloat y = line.start.y + t * (line.slope.y + t * line.bend.y);
    const vfloat mismatch = mismatch_at(&image, patch, x * image.scale, y * image.scale);
    const vfloat cost = t <= 1 && in_picture(right, x, y) ? mismatch : (vfloat)1;
    STORE(local, costs + PIECE_START(i), cost);
    least = MIN(least, cost);
  }
  const float best = group_min(least, right->sums);
  vfloat first = MAX_SEARCH_STEPS, other = 1;
  for (int i = 0; i < pieces; ++i) {
    const vfloat index = to_float(PIECE_START(i) + VECTOR_INDEX);
    first = LOAD(local, costs + PIECE_START(i)) <= best ? MIN(first, index) : first;
  }
  const float place = group_min(first, right->sums);
  for (int i = 0; i < pieces; ++i) {
    const vfloat apart = to_float(PIECE_START(i) + VECTOR_INDEX) - place;
    other = apart * apart > 4 ? MIN(other, LOAD(local, costs + PIECE_START(i))) : other;
  }
  const float rival = group_min(other, right->sums), t = (place - STEPS_PAST_INFINITY) / steps;
  return (float3)(line.start + t * (line.slope + t * line.bend), best < SEARCH_MARGIN * rival ? best : 1);
}

// Gives a start for the alignment, or returns false.
INLINE bool search_right(const Scene* left, const Scene* right, global const EpipolarTable* table, float2 p,
                         local float* patch, local float* costs, float2* position, float4* warp) {
  const float most = 1 - MIN_SEARCH_CORRELATION;
  float least = most;
  const int lines = get_group_id(0) % SWAP_PROBE_PERIOD == 0 ? 2 : 1;
  for (int swapped = 0; swapped < lines; ++swapped) {
    const EpipolarLine line = epipolar_line(left->settings, table, swapped, p);
    take_search_patch(left, p, line.warp, patch);
    const float3 found = search_line(right, line, patch, costs);
    if (found.z < least) least = found.z, *position = found.xy, *warp = line.warp;
  }
  return least < most;
}

// The right picture may fit somewhat worse than the left, from which the patch was taken.
INLINE bool is_right_match(const Scene* right, global const Track* track, Match match) {
  return match.failure == END_NONE && within(right->picture, match.position, 2) &&
         match.correlation > MIN_RIGHT_CORRELATION && 1 - match.correlation < 0.08f + 2 * (1 - track->correlation) &&
         match.core_shift < MAX_CORE_SHIFT && match.uncertainty < MAX_CORNER_UNCERTAINTY;
}

// Runs after `report`. While the left picture is bad, LK follows the missing tracks in the right one.
GROUP_KERNEL void match_right(constant Settings* settings, Step step, global const ushort* pyramids,
                              global const ushort* right_pyramids, global const Track* tracks,
                              global const Reference* references, global const FrameCounts* frame_counts,
                              global const EpipolarTable* table, global RightMatch* matches,
                              global Record* records) {
  local float sums[SUM_SCRATCH], scratch[LK_SCRATCH], patch[SEARCH_AREA], costs[MAX_SEARCH_STEPS];
  const Scene left = make_scene(settings, step, pyramids, sums);
  const Scene right = make_scene(settings, step, right_pyramids, sums);
  const int slot = get_group_id(0);
  global const Track* track = tracks + slot;
  RightMatch last = matches[slot];
  if (last.id != track->id || last.frames_ago > MAX_GAP) last.frames_ago = 0;
  const bool is_seen = track->state == SLOT_SEEN;
  const bool goes_on = last.frames_ago > 0 && (is_seen || (track->state == SLOT_MISSING && frame_counts->disturbed));
  const bool searches = is_seen && (last.frames_ago == 1 || track->age % SEARCH_PERIOD == 0);

  float2 position = track->position + last.disparity + last.disparity_rate * (float)last.frames_ago;
  if (goes_on && !is_seen) {
    follow(&right, last.frames_ago, 0, last.position, (int2)(settings->right_level, settings->descriptor_level),
           scratch, &position);
  }
  float4 warp = last.warp;
  bool is_found = false;
  for (int is_search = !goes_on; is_search <= (int)searches && !is_found; ++is_search) {
    if (is_search && !search_right(&left, &right, table, track->position, patch, costs, &position, &warp)) break;
    const Match match = align(&right, references + slot, position, multiply(warp, track->warp),
                              is_search ? FIRST_RIGHT_SLACK : FIRST_SLACK);
    is_found = is_right_match(&right, track, match);
    if (!is_found) continue;
    last.position = match.position;
    if (!is_seen) continue;
    const float2 disparity = match.position - track->position;
    last.disparity_rate = is_search ? (float2)0 : (disparity - last.disparity) / (float)last.frames_ago;
    last.disparity = disparity;
    last.warp = multiply(match.warp, invert(track->warp));
  }
  sync_lanes();
  if (LANE != 0) return;
  last.id = track->id;
  last.frames_ago = is_found ? 1 : last.frames_ago + (last.frames_ago > 0);
  matches[slot] = last;
  if (!is_found) return;
  records[step.first_record + slot].right_x = last.position.x;
  records[step.first_record + slot].right_y = last.position.y;
}
