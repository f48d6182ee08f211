// Whether a match is believed.

typedef struct {
  Neighbours near;
  LocalFlow around;
  float budget;  // The largest likely error that a corner may have, in samples.
  bool seed;
} Evidence;

// The bar is set by the frame's mean, so that blur and noise, which touch all tracks, end none. It is lower
// while there are too few corners to replace the tracks that end.
INLINE float error_budget(constant Settings* settings, global const FrameCounts* frame_counts) {
  const float mean = (float)frame_counts->uncertainty / (UNCERTAINTY_UNIT * MAX(frame_counts->matched, 1));
  const float vacancy = 1 - MIN((float)frame_counts->attempted / MAX(settings->max_features, 1), 1.0f);
  const float strictness =
      MAX(1 / settings->spacing, 0.87f);  // A large frame's samples are more pixels apart.
  return strictness * (ERROR_BUDGET + 4 * MAX(mean - CLEAN_UNCERTAINTY, 0.0f)) * (1 + 8 * square(vacancy));
}

// In samples². Beside the noise, a patch is never quite flat, which shows the more its aspect changes.
INLINE float error_variance(Match match) {
  const float2 stretch = singular_values(match.warp);
  return square(match.uncertainty) + square(ERROR_PER_ASPECT * (stretch.x / stretch.y - 1));
}

INLINE float2 expected_flow(const Track* track, LocalFlow around) {
  return is_surrounded(around) ? around.flow : track->velocity;
}

// Where a seed's patch leaves its position open, as along an edge, the neighbours' flow decides. This is a
// Kalman update, whose prior widens when the two disagree.
INLINE Match lean_on_neighbours(Match match, LocalFlow around) {
  const float2 miss = around.flow - match.flow;
  const float4 own = 10 * match.covariance;  // A seed's narrow weights leave few independent samples.
  const float prior = 0.01f + 0.7f * around.scatter + 0.2f * norm2(miss);
  const float2 shift = apply(own, apply(invert(own + prior * IDENTITY), miss));
  match.position += shift;
  match.flow += shift;
  return match;
}

// The backward check: LK to where the track was last seen, with no hint beyond the expected flow.
INLINE bool returns(const Scene* scene, const Track* track, Match match, LocalFlow around,
                    local float* scratch) {
  float2 position = match.position - expected_flow(track, around) + track->seen - track->position;
  const int2 levels = (int2)(scene->settings->lk_levels - 1, 0);
  return follow(scene, 0, track->missed + 1, match.position, levels, scratch, &position) == END_NONE &&
         norm2(position - track->seen) < square(BACKWARD_LIMIT * scene->settings->spacing);
}

INLINE int explain_failure(const Scene* scene, const Track* track, Match match, LocalFlow around) {
  if (!within(scene->picture, track->position + expected_flow(track, around), 0)) return END_LEFT_IMAGE;
  const bool sudden = track->age > 0 && track->correlation > STRONG_CORRELATION && is_surrounded(around);
  return match.failure == END_LOST && sudden ? END_OCCLUDED : match.failure;
}

// A corner can be replaced, so it goes at the first sign of error.
INLINE int find_corner_fault(const Track* track, Match match, const Evidence* evidence) {
  if (is_surrounded(evidence->around) &&
      match.misfit > MAX_MISFIT_RATIO * MAX(evidence->around.misfit, CLEAN_MISFIT)) {
    const bool sudden = track->age > 0 && 1 - match.correlation > 3 * (1 - track->correlation);
    return sudden ? END_OCCLUDED : END_DEPTH_EDGE;
  }
  if (match.core_shift > MAX_CORE_SHIFT) return END_DEPTH_EDGE;
  const bool vague = match.uncertainty > MAX_CORNER_UNCERTAINTY;
  return vague || track->drift + error_variance(match) > square(evidence->budget) ? END_SLID : END_NONE;
}

// A seed is kept while its patch or its neighbours vouch for it.
INLINE int find_seed_fault(Match match, LocalFlow around) {
  const float dissent = is_surrounded(around) ? sqrt(norm2(match.flow - around.flow)) : 0;
  return match.uncertainty * MAX(dissent, 1.0f) > MAX_SEED_UNCERTAINTY ? END_SLID : END_NONE;
}

// END_NONE, or what is wrong with the match.
INLINE int find_fault(const Scene* scene, const Track* track, Match match, const Evidence* evidence,
                      local float* scratch) {
  const LocalFlow around = evidence->around;
  if (match.failure != END_NONE) return explain_failure(scene, track, match, around);
  if (!within(scene->picture, match.position, evidence->seed ? 0 : 2)) return END_LEFT_IMAGE;
  const int fault =
      evidence->seed ? find_seed_fault(match, around) : find_corner_fault(track, match, evidence);
  if (fault != END_NONE) return fault;
  const float support = count_support(scene, &evidence->near, match.flow, around.gradient);
  if (support >= CLAMP(around.count / 2, 2.0f, MIN_SUPPORT)) return END_NONE;
  const bool distinct = match.correlation > (track->missed > 0 ? STRONG_CORRELATION : LONE_CORRELATION);
  return distinct && returns(scene, track, match, around, scratch) ? END_NONE : END_LOST;
}
