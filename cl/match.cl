// Finding each track in the current frame: first alone, then with its neighbours' help.

#define SINGLE_STARTS 2

INLINE bool is_live(int state) {
  return state == SLOT_SEEN || state == SLOT_MISSING;
}

INLINE Match no_match(int failure) {
  const Match match = {IDENTITY, (float4)0, (float2)0, (float2)0, 0, 0, 1, 0, 0, failure};
  return match;
}

INLINE void publish(constant Settings* settings, global const Track* track, Match match,
                    global Match* matches, global float* anchors) {
  const int slot = get_group_id(0);
  const bool good = match.failure == END_NONE && track->missed == 0 && match.correlation > ANCHOR_CORRELATION;
  if (LANE != 0) return;
  matches[slot] = match;
  store_anchor(settings, anchors, slot, good, track->position);
}

// The plain method: LK forwards from the old position or the caller's estimate, then backwards.
GROUP_KERNEL void match_plainly(constant Settings* settings, Step step, global const ushort* pyramids,
                                global const Track* tracks, global FrameCounts* frame_counts, global Match* matches,
                                global float* anchors) {
  local float sums[SUM_SCRATCH], scratch[LK_SCRATCH];
  const Scene scene = make_scene(settings, step, pyramids, sums);
  global const Track* track = tracks + get_group_id(0);
  Match match = no_match(END_LOST);
  if (track->state == SLOT_SEEN) {
    float2 from = track->position, to = from + track->velocity;
    for (int backwards = 0; backwards < 2; ++backwards) {
      match.failure =
          follow(&scene, 1 - backwards, backwards, from, (int2)(settings->lk_levels - 1, 0), scratch, &to);
      if (backwards) {
        const bool returned =
            match.failure == END_NONE && norm2(to - track->position) < square(BACKWARD_LIMIT);
        match.failure = returned ? END_NONE : END_LOST;
      } else {
        if (match.failure == END_NONE && !within(step.picture, to, 0)) match.failure = END_LEFT_IMAGE;
        if (match.failure != END_NONE) break;
        match.position = from = to;
        to -= track->velocity;
      }
    }
    if (match.failure == END_NONE) match.residual = window_residual(&scene, track->position, match.position);
    if (LANE == 0) atomic_inc(&frame_counts->attempted);
    if (LANE == 0 && match.failure == END_NONE) atomic_inc(&frame_counts->matched);
  }
  publish(settings, track, match, matches, anchors);
}

// The coarsest level of a search that trusts its start.
INLINE int near_level(constant Settings* settings) {
  return MIN(settings->descriptor_level, settings->lk_levels - 1);
}

// LK from the frame where the track was last seen, starting `flow` from its position on level `top`; then
// alignment with its reference. `rate` is the expected change of the warp in a frame.
INLINE Match attempt(const Scene* scene, global const Track* track, global const Reference* reference,
                     float2 flow, float4 rate, int top, local float* scratch) {
  float2 position = track->position + flow;
  fetch_patches_ahead(scene, reference, position);
  // A corner's wide patch reaches as far as LK on the finest levels would.
  const int bottom = get_group_id(0) < scene->settings->seeds ? 0 : MIN(near_level(scene->settings), top);
  const int failure =
      follow(scene, track->missed + 1, 0, track->seen, (int2)(top, bottom), scratch, &position);
  if (failure == END_LOW_TEXTURE) return no_match(failure);
  const float4 expected = multiply(IDENTITY + rate * (float)(track->missed + 1), track->warp);
  // The faster a point moves, the less is known of its deformation.
  const float speed = sqrt(norm2(position - track->position)) / scene->settings->spacing;
  const float slack = (track->age == 0 ? FIRST_SLACK : SLACK) + SLACK_PER_PIXEL * speed;
  Match match = align(scene, reference, position, expected, slack);
  match.flow = match.position - track->position;
  if (match.failure == END_NONE && match.correlation < MIN_CORRELATION) match.failure = END_LOST;
  return match;
}

INLINE bool is_better(Match match, Match other, float margin) {
  return match.failure == END_NONE &&
         (other.failure != END_NONE || 1 - match.correlation < margin * (1 - other.correlation));
}

// It fits about as well as it did in the frame before.
INLINE bool is_convincing(global const Track* track, Match match) {
  return match.failure == END_NONE &&
         1 - match.correlation < MIN(0.015f + 1.5f * (1 - track->correlation), 0.1f);
}

INLINE bool is_still(constant Settings* settings, Match match) {
  return match.failure == END_NONE && norm2(match.flow) < square(STILL_FLOW * settings->spacing);
}

INLINE bool has_leapt(constant Settings* settings, Match match) {
  return match.failure == END_NONE && norm2(match.flow) > square(LEAP_FLOW * settings->spacing);
}

// On a repeating pattern, a leap by whole periods fits as well as standing still. It would then confirm
// itself as the track's velocity, and new corners would inherit it. So a leap that the track's own past does
// not bear out is in doubt if the old place still looks right.
INLINE bool may_be_alias(const Scene* scene, global const Track* track, global const Reference* reference,
                         Match match) {
  const bool proven =
      track->age > 1 && norm2(match.flow - track->velocity) < square(LEAP_FLOW * scene->settings->spacing);
  if (proven || !has_leapt(scene->settings, match)) return false;
  Comparison comparison;
  return compare(scene, reference, track->position, track->warp, &comparison).x > MIN_CORRELATION;
}

// A seed's narrow patch fits by chance more easily, so it needs more evidence.
INLINE bool outweighs_leap(constant Settings* settings, Match still, Match leap) {
  if (still.uncertainty > MAX_STILL_UNCERTAINTY) return false;
  if (get_group_id(0) >= settings->seeds) return !is_better(leap, still, LEAP_MARGIN);
  return still.correlation > STRONG_CORRELATION && !is_better(leap, still, 1);
}

// From the track's own velocity: a short search, and the whole pyramid if that does not convince.
GROUP_KERNEL void match_alone(constant Settings* settings, Step step, global const ushort* pyramids,
                              global const Track* tracks, global const Reference* references,
                              global FrameCounts* frame_counts, global Match* matches, global float* anchors) {
  local float sums[SUM_SCRATCH], scratch[LK_SCRATCH];
  const Scene scene = make_scene(settings, step, pyramids, sums);
  global const Track* track = tracks + get_group_id(0);
  Match best = no_match(END_LOST);
  if (track->state == SLOT_SEEN || (track->state == SLOT_MISSING && frame_counts->disturbed)) {
    const bool predictable = track->age > 0 && !frame_counts->disturbed;
    global const Reference* reference = references + get_group_id(0);
    enum { NEAR, DEEP, IN_PLACE };
    for (int search = predictable ? NEAR : DEEP; search <= IN_PLACE; ++search) {
      const bool in_place = search == IN_PLACE;
      if (in_place && !may_be_alias(&scene, track, reference, best)) break;
      const int top = search == NEAR ? near_level(settings) : in_place ? 0 : settings->lk_levels - 1;
      const Match match = attempt(&scene, track, reference, in_place ? (float2)0 : track->velocity,
                                  in_place ? (float4)0 : track->warp_rate, top, scratch);
      if (in_place) {
        if (is_still(settings, match) && outweighs_leap(settings, match, best)) best = match;
        break;
      }
      if (best.failure != END_NONE || is_better(match, best, 1)) best = match;
      if (is_convincing(track, best) && norm2(best.flow - track->velocity) < square(3 * settings->spacing))
        search = DEEP;
    }
    if (LANE == 0 && track->state == SLOT_SEEN) {
      atomic_inc(&frame_counts->attempted);
      if (best.failure == END_NONE) atomic_inc(&frame_counts->matched);
      atomic_add(&frame_counts->uncertainty, (int)(UNCERTAINTY_UNIT * MIN(best.uncertainty, 0.3f)));
    }
  }
  publish(settings, track, best, matches, anchors);
}

// A track that failed, fits poorly or moves unlike its neighbours starts again: from the flow fitted to them,
// from single neighbours' (it may belong to either side of an edge), and from the global shift.
GROUP_KERNEL void match_with_neighbours(constant Settings* settings, Step step, global const ushort* pyramids,
                                        global const Track* tracks, global const Reference* references,
                                        global FrameCounts* frame_counts, global const Match* earlier,
                                        global const float* earlier_anchors, global Match* matches,
                                        global float* anchors, int round) {
  local float sums[SUM_SCRATCH], scratch[LK_SCRATCH];
  const Scene scene = make_scene(settings, step, pyramids, sums);
  const int slot = get_group_id(0);
  global const Track* track = tracks + slot;
  Match best = earlier[slot];
  const bool expected =
      is_convincing(track, best) && norm2(best.flow - track->velocity) < square(settings->spacing);
  // Later rounds pass on what the first one gained, if that was much.
  const bool worthwhile = round == 0 || 20 * frame_counts->rescued > frame_counts->attempted || frame_counts->disturbed;
  if (is_live(track->state) && !expected && worthwhile) {
    Neighbours near;
    find_neighbours(&scene, earlier_anchors, earlier, slot, track->position, &near);
    const LocalFlow around = fit_flow(&scene, &near);
    bool supported =
        best.failure == END_NONE && count_support(&scene, &near, best.flow, around.gradient) >= MIN_SUPPORT;
    vfloat untried[NEIGHBOUR_PIECES];
    for (int i = 0; i < NEIGHBOUR_PIECES; ++i) untried[i] = near.weight[i];
    if (best.failure == END_NONE) strike_out(&scene, &near, best.flow, untried);
    const int singles = track->missed == 0 ? SINGLE_STARTS : 0;
    const bool jolted = round == 0 && track->missed == 0 && mostly_unmatched(frame_counts);
    bool changed = false;
    for (int start = 0; start <= singles + jolted && !(supported && is_convincing(track, best)); ++start) {
      float2 flow = around.flow;
      int top = start == 0 ? near_level(settings) : 0;
      if (start > singles) {
        flow = best_shift(&scene, frame_counts);
        top = MAX(MIN(settings->thumbnail_level, settings->lk_levels) - 1, 0);
      } else if (around.count == 0 || (start > 0 && !nearest_untried(&scene, &near, untried, &flow))) {
        continue;
      }
      strike_out(&scene, &near, flow, untried);
      if (start == 0 && supported && norm2(flow - best.flow) < 1 && track->age > 0) continue;
      if (!within(step.picture, track->position + flow, -2)) continue;
      const Match match = attempt(&scene, track, references + slot, flow, around.gradient, top, scratch);
      if (match.failure != END_NONE) continue;
      const bool agrees = count_support(&scene, &near, match.flow, around.gradient) >= MIN_SUPPORT;
      const bool leaps = slot >= settings->seeds && is_still(settings, best) && has_leapt(settings, match);
      const float tie = leaps ? LEAP_MARGIN : 0.95f;
      if (!is_better(match, best, agrees == supported ? tie : agrees ? 2 : 0.5f)) continue;
      changed = changed || best.failure != END_NONE || norm2(match.flow - best.flow) > 1;
      best = match, supported = agrees;
    }
    if (LANE == 0 && changed && round == 0) atomic_inc(&frame_counts->rescued);
  }
  publish(settings, track, best, matches, anchors);
}
