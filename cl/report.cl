// The last step of a frame: starts new tracks, renews patches and descriptors, and writes the host's records.

#define DESCRIPTOR_CHANGE 40  // Bits.

// A new corner is expected to move with the tracks around it. A seed has its caller's estimate, or none.
INLINE void start_track(const Scene* scene, Track* track, global const Match* matches,
                        global const float* anchors, bool follows_others) {
  track->warp_rate = 0;
  if (track->state == SLOT_NEW) track->velocity = 0;
  if (follows_others) {
    Neighbours near;
    find_neighbours(scene, anchors, matches, get_group_id(0), track->position, &near);
    const LocalFlow around = fit_flow(scene, &near);
    if (is_surrounded(around)) {
      // The neighbours' places are those of the frame before.
      track->velocity = apply(invert(IDENTITY + around.gradient), around.flow);
      track->warp_rate = around.gradient;
    }
  }
  track->age = 0;
  track->error = 0;
  track->drift = 0;
  track->renew = true;
}

// To three decimals, with halves to even, as in a track file. Floats would round the product, so it is exact
// in fixed point.
INLINE float as_written(float coordinate) {
  const long scaled = (long)(coordinate * 0x1p30f) * 1000;
  return (int)((scaled + (1 << 29) - 1 + ((scaled >> 30) & 1)) >> 30) * 0.001f;
}

// True if the track's descriptor was replaced. This depends only on the pictures and on what a track file
// holds, so that a later solve can have the same descriptors.
INLINE bool renew_descriptor(const Scene* scene, global const DescriptorPattern* pattern, Track* track) {
  uint words[DESCRIPTOR_BITS / 32];
  describe(scene, pattern, (float2)(as_written(track->position.x), as_written(track->position.y)), words);
  int change = 0;
  for (int i = 0; i < DESCRIPTOR_BITS / 32; ++i) change += popcount(words[i] ^ track->descriptor[i]);
  if (track->age > 0 && change < DESCRIPTOR_CHANGE) return false;
  for (int i = 0; i < DESCRIPTOR_BITS / 32; ++i) track->descriptor[i] = words[i];
  return true;
}

// The mean and standard deviation of 8×8 samples around `p`. They show the host a dissolve or a fade.
INLINE float2 measure_tone(const Scene* scene, float2 p) {
  const Image image = image_at(scene, 0, scene->settings->descriptor_level);
  const Window window = window_at(&image, p * image.scale - 3.5f);
  vfloat sum = 0, squares = 0;
  for (int i = 0; i < LANE_PIECES(64); ++i) {
    const int at = PIECE_START(i);
    const vfloat value = sample_window(&window, (at >> 3) * image.stride + (at & 7)) - 128;
    sum += value, squares += value * value;
  }
  const float2 moments = group_sum2(sum, squares, scene->sums) / 64;
  return (float2)(moments.x + 128, sqrt(MAX(moments.y - square(moments.x), 0.0f)));
}

GROUP_KERNEL void report(constant Settings* settings, Step step, global const ushort* pyramids,
                         global const uchar* mask, global Track* tracks, global Reference* references,
                         global const FrameCounts* frame_counts, global const Match* matches,
                         global const float* anchors, global const DescriptorPattern* pattern,
                         global Record* records) {
  local float sums[SUM_SCRATCH];
  const Scene scene = make_scene(settings, step, pyramids, sums);
  const int slot = get_group_id(0);
  Track track = tracks[slot];
  int flags = frame_counts->cut ? RECORD_CUT : 0;
  const bool due = track.state == SLOT_WAITING && track.start == step.index;
  if (track.state == SLOT_NEW || (due && !(step.masked && on_mask(settings, mask, track.position)))) {
    start_track(&scene, &track, matches, anchors, settings->affine && !frame_counts->cut && !track.guessed);
    flags |= RECORD_OBSERVED;
  } else if (track.state == SLOT_SEEN || track.state == SLOT_FOUND) {
    ++track.age;
    flags |= RECORD_OBSERVED;
  }
  float2 tone = 0;
  if (flags & RECORD_OBSERVED) {
    tone = measure_tone(&scene, track.position);
    track.state = SLOT_SEEN;
    track.seen = track.position;
    track.missed = 0;
    if (settings->descriptors && track.age % DESCRIPTOR_PERIOD == 0 && renew_descriptor(&scene, pattern, &track)) {
      flags |= RECORD_DESCRIBED;
    }
    if (settings->affine && track.renew) {
      store_reference(&scene, track.position, slot < settings->seeds, references + slot);
      track.warp = patch_spacing(settings, slot < settings->seeds) * IDENTITY;
      track.correlation = 1;
    }
    track.renew = false;
  }
  sync_lanes();
  if (LANE != 0) return;
  Record record = {track.id, track.position.x, track.position.y, track.error, tone.x, tone.y,
                   0, 0, flags, track.end, track.doubt};
  for (int i = 0; i < DESCRIPTOR_BITS / 32; ++i) record.descriptor[i] = track.descriptor[i];
  records[step.first_record + slot] = record;
  track.end = END_NONE;
  tracks[slot] = track;
}
