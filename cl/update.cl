// What follows for a track from its match: seen, missing for now, or ended.

#define EMPTY_CELL INT_MAX
#define BAD_CORNER_CELL (INT_MAX - 1)

INLINE int cell_of(constant Settings* settings, float2 p) {
  const float2 place = p * (settings->levels[settings->corner_level].scale / settings->cell);
  return CLAMP((int)place.y, 0, settings->rows - 1) * settings->columns +
         CLAMP((int)place.x, 0, settings->columns - 1);
}

// The reference is renewed as seldom as possible, since each renewal keeps that frame's error for good.
INLINE bool has_outgrown(constant Settings* settings, const Track* track, Match match, bool seed) {
  const float2 stretch = singular_values(match.warp) / patch_spacing(settings, seed);
  return stretch.x > MAX_STRETCH || stretch.y < 1 / MAX_STRETCH ||
         MAX(match.correlation, track->correlation) < FADED_CORRELATION;
}

INLINE void update_motion(constant Settings* settings, Track* track, Match match, LocalFlow around,
                          bool seed) {
  const float frames = track->missed + 1;
  const float4 change = (multiply(match.warp, invert(track->warp)) - IDENTITY) / frames;
  const float4 rate = track->age == 0 && is_surrounded(around) ? around.gradient : track->warp_rate;
  track->renew = has_outgrown(settings, track, match, seed);
  if (track->renew) track->drift += error_variance(match);
  track->warp_rate = rate + 0.4f * (change - rate);
  track->warp = match.warp;
  track->velocity =
      track->missed > 0 && is_surrounded(around) ? around.flow : (match.position - track->seen) / frames;
  track->correlation = match.correlation;
}

// Frames that a track may stay missing. When the whole frame is at fault, it is likely to come back.
INLINE int patience(const Track* track, int fault, bool disturbed, bool seed) {
  if (fault == END_LEFT_IMAGE || fault == END_MASKED) return 0;
  if (disturbed || seed) return MAX_GAP;
  return track->age == 0 ? 0 : CORNER_GAP;
}

// A missing track drifts along with its neighbours.
INLINE void miss(constant Settings* settings, Track* track, int fault, LocalFlow around, bool disturbed,
                 bool seed) {
  if (track->missed++ == 0) track->doubt = fault;
  track->velocity = expected_flow(track, around);
  track->position += track->velocity;
  track->state = SLOT_MISSING;
  if (settings->affine && track->missed <= patience(track, fault, disturbed, seed)) return;
  const bool bad_corner =
      track->doubt == END_OCCLUDED || track->doubt == END_DEPTH_EDGE || track->doubt == END_SLID;
  track->state = bad_corner && !seed && !disturbed && fault != END_LEFT_IMAGE ? SLOT_BAD_CORNER : SLOT_FREE;
  track->end = track->doubt;
}

INLINE void carry_bad_corner(const Scene* scene, Track* track, LocalFlow around) {
  track->position += around.flow;
  const bool stays =
      ++track->missed <= BAD_CORNER_FRAMES && is_surrounded(around) && within(scene->picture, track->position, 0);
  if (!stays) track->state = SLOT_FREE;
}

// Judges each track's match, updates the track, counts it, and marks its grid cell as taken.
GROUP_KERNEL void update_tracks(constant Settings* settings, Step step, global const ushort* pyramids,
                                global const uchar* mask, global Track* tracks, global FrameCounts* frame_counts,
                                global const Match* matches, global const float* anchors,
                                global int* occupants) {
  local float sums[SUM_SCRATCH], scratch[LK_SCRATCH];
  const int slot = get_group_id(0);
  const bool is_bad_corner = tracks[slot].state == SLOT_BAD_CORNER, seed = slot < settings->seeds;
  if (!is_live(tracks[slot].state) && !is_bad_corner) return;
  const Scene scene = make_scene(settings, step, pyramids, sums);
  Track track = tracks[slot];
  Match match = matches[slot];
  int fault = match.failure;
  LocalFlow around = no_flow();
  if (settings->affine) {
    Evidence evidence;
    find_neighbours(&scene, anchors, matches, slot, track.position, &evidence.near);
    evidence.around = around = fit_flow(&scene, &evidence.near);
    evidence.budget = error_budget(settings, frame_counts);
    evidence.seed = seed;
    if (seed && is_surrounded(around) && fault == END_NONE && track.missed == 0)
      match = lean_on_neighbours(match, around);
    if (!is_bad_corner) fault = find_fault(&scene, &track, match, &evidence, scratch);
  }
  if (fault == END_NONE && step.masked && on_mask(settings, mask, match.position)) fault = END_MASKED;
  sync_lanes();
  if (LANE != 0) return;

  if (is_bad_corner) {
    carry_bad_corner(&scene, &track, around);
  } else if (fault != END_NONE) {
    miss(settings, &track, fault, around, mostly_unmatched(frame_counts) || frame_counts->disturbed, seed);
    if (track.state == SLOT_MISSING) atomic_inc(&frame_counts->missing);
  } else {
    track.velocity = 0;
    if (settings->affine) update_motion(settings, &track, match, around, seed);
    track.state = track.missed == 0 ? SLOT_SEEN : SLOT_FOUND;
    track.position = match.position;
    track.error = match.residual;
    atomic_inc(track.missed == 0 ? &frame_counts->seen : &frame_counts->found);
  }
  if (track.state != SLOT_FREE) {
    atomic_min(occupants + cell_of(settings, track.position), track.state == SLOT_BAD_CORNER ? BAD_CORNER_CELL : slot);
  }
  tracks[slot] = track;
}
