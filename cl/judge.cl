// Whether a match is believed, and what follows for the track.

#define EMPTY_CELL INT_MAX
#define GHOST_CELL (INT_MAX - 1)

INLINE int cell_of(constant Settings* settings, float2 p) {
  const float2 place = p * (settings->levels[settings->corner_level].scale / settings->cell);
  return CLAMP((int)place.y, 0, settings->rows - 1) * settings->columns + CLAMP((int)place.x, 0, settings->columns - 1);
}

// LK back to where the track was last seen, with no hint beyond what its neighbours did.
INLINE bool returns(const Scene* scene, const Track* track, Match match, float2 hint, local float* scratch) {
  float2 position = match.position - hint + track->seen - track->position;
  const int failure = follow(scene, 0, track->missed + 1, match.position, scene->settings->lk_levels - 1, scratch, &position);
  return failure == END_NONE && norm2(position - track->seen) < square(BACKWARD_LIMIT * scene->settings->spacing);
}

// In samples². Beside the noise, a patch is never quite flat, which shows the more it is seen from the side.
INLINE float error_variance(constant Settings* settings, Match match) {
  const float2 stretch = singular_values(match.warp);
  return square(match.uncertainty) + square(P_DEFORM * (stretch.x / stretch.y - 1));
}

// END_NONE, or what is wrong with the match. Fit is judged against the neighbours', so that blur and noise,
// which touch them all, end no track.
INLINE int find_fault(const Scene* scene, const Track* track, Match match, const Neighbours* near,
                      LocalFlow around, bool seed, float budget, local float* scratch) {
  const bool surrounded = around.count >= 8;
  if (match.failure != END_NONE) {
    if (!within(scene->picture, track->position + (surrounded ? around.flow : track->velocity), 0)) return END_LEFT_IMAGE;
    return match.failure == END_LOST && surrounded && track->correlation > 0.95f && track->age > 0 ? END_OCCLUDED : match.failure;
  }
  if (!within(scene->picture, match.position, seed ? 0 : 2)) return END_LEFT_IMAGE;
  if (match.uncertainty > (seed ? P_UNCERTAIN_SEED : P_UNCERTAIN)) return END_SLID;
  if (track->drift + error_variance(scene->settings, match) > square(budget) && !seed) return END_SLID;
  if (seed && surrounded && match.uncertainty * sqrt(norm2(match.flow - around.flow)) > P_DOUBT) return END_SLID;
  if (!seed && surrounded && match.misfit > P_MISFIT * MAX(around.misfit, P_MISFLOOR)) {
    return 1 - match.correlation > 3 * (1 - track->correlation) && track->age > 0 ? END_OCCLUDED : END_DEPTH_EDGE;
  }
  if (!seed && match.core_shift > P_CORE) return END_DEPTH_EDGE;
  if (count_support(scene, near, match.flow, around.gradient) >= MIN(P_SUPPORT, MAX(around.count / 2, 2))) return END_NONE;
  const bool distinct = match.correlation > (track->missed > 0 ? 0.95f : P_ALONE);
  return distinct && returns(scene, track, match, surrounded ? around.flow : track->velocity, scratch) ? END_NONE : END_LOST;
}

// Where the patch leaves the position open, as along an edge, the neighbours' flow decides.
INLINE Match fuse(constant Settings* settings, Match match, LocalFlow around) {
  const float2 miss = around.flow - match.flow;
  const float4 own = P_PRIORC * match.covariance;
  const float prior = P_PRIOR0 + P_PRIOR1 * around.scatter + P_PRIOR2 * norm2(miss);
  const float2 shift = apply(own, apply(invert(own + prior * IDENTITY), miss));
  match.position += shift;
  match.flow += shift;
  return match;
}

// The reference is renewed as seldom as possible, since each renewal keeps that frame's error for good.
INLINE bool has_outgrown(constant Settings* settings, const Track* track, Match match) {
  const float2 stretch = singular_values(match.warp) / patch_spacing(settings, get_group_id(0) < settings->seeds);
  const bool deformed = stretch.x > P_GROW || stretch.y < P_SHRINK;
  const bool faded = MAX(match.correlation, track->correlation) < P_FADED;
  return deformed || faded;
}

INLINE void accept(constant Settings* settings, Track* track, Match match, LocalFlow around) {
  const float frames = track->missed + 1;
  const float4 change = (multiply(match.warp, invert(track->warp)) - IDENTITY) / frames;
  const float4 rate = track->age == 0 && around.count >= 8 ? around.gradient : track->warp_rate;
  track->renew = has_outgrown(settings, track, match);
  if (track->renew) track->drift += error_variance(settings, match);
  track->warp_rate = rate + P_RATE * (change - rate);
  track->warp = match.warp;
  track->velocity = track->missed == 0 ? match.flow : around.count >= 8 ? around.flow : (match.position - track->seen) / frames;
  track->correlation = match.correlation;
}

// Frames that a track may stay missing. When the whole frame is at fault, it is likely to come back.
INLINE int patience(constant Settings* settings, const Track* track, int fault, bool disturbed, bool seed) {
  if (fault == END_LEFT_IMAGE || fault == END_MASKED) return 0;
  if (disturbed || seed) return MAX_GAP;
  return track->age == 0 ? 0 : P_PATIENCE;
}

// Updates each track from its match, counts it, and marks its grid cell as taken.
GROUP_KERNEL void judge(constant Settings* settings, Step step, global const ushort* pyramids,
                        global const uchar* mask, global Track* tracks, global Census* census,
                        global const Match* matches, global const float* anchors, global int* occupants) {
  local float sums[SUM_SCRATCH], scratch[LK_SCRATCH];
  const int slot = get_group_id(0);
  if (!is_live(tracks[slot].state) && tracks[slot].state != SLOT_GHOST) return;
  const Scene scene = make_scene(settings, step, pyramids, sums);
  Track track = tracks[slot];
  Match match = matches[slot];
  const bool seed = slot < settings->seeds;
  int fault = match.failure;
  LocalFlow around = {(float4)0, (float2)0, 0, 0, 0};
  if (settings->affine) {
    Neighbours near;
    find_neighbours(&scene, anchors, matches, slot, track.position, &near);
    around = fit_flow(&scene, &near);
    if (seed && around.count >= 8 && match.failure == END_NONE && track.missed == 0) match = fuse(settings, match, around);
    const float vacancy = 1 - MIN((float)census->attempted / MAX(settings->max_features, 1), 1.0f);
    const float budget = MAX(P_BUDGET, P_RELB * (float)census->uncertainty / (1024 * MAX(census->matched, 1)) - P_RELO) * (1 + 8 * square(vacancy));
    fault = track.state == SLOT_GHOST ? END_LOST : find_fault(&scene, &track, match, &near, around, seed, budget, scratch);
    DEBUG_JUDGE
  }
  if (fault == END_NONE && step.masked && on_mask(settings, mask, match.position)) fault = END_MASKED;
  sync_lanes();
  if (LANE != 0) return;

  if (track.state == SLOT_GHOST) {
    track.position += around.flow;
    if (++track.missed > P_GHOST || around.count < 8 || !within(step.picture, track.position, 0)) track.state = SLOT_FREE;
  } else if (fault == END_NONE) {
    if (settings->affine) accept(settings, &track, match, around); else track.velocity = 0;
    track.state = track.missed == 0 ? SLOT_SEEN : SLOT_FOUND;
    track.position = match.position;
    track.error = match.residual;
    atomic_inc(track.missed == 0 ? &census->seen : &census->found);
  } else {
    if (track.missed == 0) track.doubt = fault;
    if (around.count >= 8) track.velocity = around.flow;
    track.position += track.velocity;
    const bool disturbed = mostly_unmatched(census) || census->disturbed;
    const bool ends = !settings->affine || ++track.missed > patience(settings, &track, fault, disturbed, seed);
    track.state = !ends ? SLOT_MISSING : settings->affine && !seed && !disturbed && track.doubt >= END_OCCLUDED && fault != END_LEFT_IMAGE ? SLOT_GHOST : SLOT_FREE;
    track.end = ends ? track.doubt : END_NONE;
    if (!ends) atomic_inc(&census->missing);
  }
  if (track.state != SLOT_FREE) atomic_min(occupants + cell_of(settings, track.position), track.state == SLOT_GHOST ? GHOST_CELL : slot);
  tracks[slot] = track;
}
