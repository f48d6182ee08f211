// The one step that sees all tracks: cuts, room for tracks that were found again, and ids for new ones.
// It is a single work-group, in which each lane takes a stretch of the slots and of the cells, in order.

#define REFILL_LANES MAX_GROUP

// The sum of `value` over the lanes before this one, and in `total` over all.
INLINE int scan_lanes(int value, local int* scratch, int* total) {
  int sum = value;
  for (int distance = 1; distance < REFILL_LANES; distance *= 2) {
    sync_lanes();
    scratch[LANE] = sum;
    sync_lanes();
    if (LANE >= distance) sum += scratch[LANE - distance];
  }
  sync_lanes();
  scratch[LANE] = sum;
  sync_lanes();
  *total = scratch[REFILL_LANES - 1];
  return sum - value;
}

// This lane's part of [first, end).
INLINE int2 stretch_of(int first, int end) {
  const int length = (end - first + REFILL_LANES - 1) / REFILL_LANES;
  return MIN((int2)(LANE, LANE + 1) * length + first, (int2)end);
}

// Hardly any track survives, and no shift makes the pictures alike.
INLINE bool is_cut(constant Settings* settings, global const FrameCounts* frame_counts) {
  const int percent = settings->affine ? CUT_PERCENT : PLAIN_CUT_PERCENT;
  return mostly_unmatched(frame_counts) && 100 * (frame_counts->seen + frame_counts->found) < percent * frame_counts->attempted &&
         best_correlation(frame_counts) < CUT_CORRELATION;
}

// A track that was already missing before the cut keeps its own reason.
INLINE void end_all(constant Settings* settings, global Track* tracks) {
  for (int slot = LANE; slot < settings->slots; slot += REFILL_LANES) {
    global Track* track = tracks + slot;
    const int state = track->state;
    if (state == SLOT_WAITING) continue;
    if (track->end != END_NONE || (state != SLOT_FREE && state != SLOT_BAD_CORNER)) {
      track->end = state == SLOT_FOUND || track->missed > 1 ? track->doubt : END_CUT;
    }
    track->state = SLOT_FREE;
  }
}

// Corners that were found again come before new ones, but never exceed the limit: the rest end.
INLINE void turn_away(constant Settings* settings, global Track* tracks, int room, local int* scratch) {
  const int2 slots = stretch_of(settings->seeds, settings->slots);
  int found = 0, total;
  for (int slot = slots.x; slot < slots.y; ++slot) found += tracks[slot].state == SLOT_FOUND;
  int rank = scan_lanes(found, scratch, &total);
  for (int slot = slots.x; slot < slots.y; ++slot) {
    if (tracks[slot].state != SLOT_FOUND || rank++ < room) continue;
    tracks[slot].state = SLOT_FREE;
    tracks[slot].end = tracks[slot].doubt;
  }
}

// The lowest priority among the `wanted` best corners, and how many of that priority are among them.
INLINE int2 find_threshold(int cells, global const int* priorities, int wanted, local int* histogram,
                           local int* scratch) {
  local int* result = histogram + PRIORITIES;
  for (int i = LANE; i < PRIORITIES + 2; i += REFILL_LANES) histogram[i] = 0;
  sync_lanes();
  for (int cell = LANE; cell < cells; cell += REFILL_LANES) {
    if (priorities[cell] > 0) atomic_inc(histogram + PRIORITIES - 1 - priorities[cell]);
  }
  sync_lanes();
  const int2 bins = stretch_of(0, PRIORITIES);
  int count = 0, total;
  for (int bin = bins.x; bin < bins.y; ++bin) count += histogram[bin];
  int better = scan_lanes(count, scratch, &total);
  for (int bin = bins.x; bin < bins.y; better += histogram[bin++]) {
    if (better >= wanted || better + histogram[bin] < wanted) continue;
    result[0] = PRIORITIES - 1 - bin;
    result[1] = wanted - better;
  }
  sync_lanes();
  return (int2)(result[0], result[1]);
}

// Lists the corners' slots that are in this state, lowest first. Returns their number.
INLINE int list_slots(constant Settings* settings, global const Track* tracks, int state,
                      global int* free_slots, local int* scratch) {
  const int2 slots = stretch_of(settings->seeds, settings->slots);
  int count = 0, total;
  for (int slot = slots.x; slot < slots.y; ++slot) count += tracks[slot].state == state;
  int rank = scan_lanes(count, scratch, &total);
  for (int slot = slots.x; slot < slots.y; ++slot) {
    if (tracks[slot].state == state) free_slots[rank++] = slot;
  }
  return total;
}

// Seeds that start in this frame count towards the limit.
INLINE int count_starting(constant Settings* settings, Step step, global const Track* tracks,
                          local int* scratch) {
  int count = 0;
  for (int slot = LANE; slot < settings->seeds; slot += REFILL_LANES) {
    count += tracks[slot].state == SLOT_WAITING && tracks[slot].start == step.index;
  }
  if (settings->seeds > 0) scan_lanes(count, scratch, &count);
  return count;
}

// Gives the corners that pass the threshold slots and ids, in the order of their cells. Returns their number.
INLINE int admit_corners(constant Settings* settings, global const uint* candidates,
                         global const int* priorities, int2 threshold, global const int* free_slots,
                         uint first_id, global Track* tracks, local int* scratch) {
  const int2 own = stretch_of(0, settings->columns * settings->rows);
  int better = 0, equal = 0, all_better, all_equal;
  for (int cell = own.x; cell < own.y; ++cell) {
    better += priorities[cell] > threshold.x;
    equal += priorities[cell] == threshold.x;
  }
  better = scan_lanes(better, scratch, &all_better);
  equal = scan_lanes(equal, scratch, &all_equal);
  int rank = better + MIN(equal, threshold.y);
  int row = own.x / settings->columns;
  for (int cell = own.x; cell < own.y; ++cell) {
    row += cell == (row + 1) * settings->columns;
    if (priorities[cell] < threshold.x || (priorities[cell] == threshold.x && equal++ >= threshold.y))
      continue;
    global Track* track = tracks + free_slots[rank];
    track->state = SLOT_NEW;
    track->id = first_id + rank++;
    track->position = corner_position(settings, cell - row * settings->columns, row, candidates[cell]);
  }
  return all_better + threshold.y;
}

kernel __attribute__((reqd_work_group_size(REFILL_LANES, 1, 1))) void refill(
    constant Settings* settings, Step step, global Track* tracks, global FrameCounts* frame_counts,
    global int* occupants, global uint* candidates, global const int* priorities, global int* free_slots) {
  local int scratch[REFILL_LANES], histogram[PRIORITIES + 2];
  const FrameCounts counts = *frame_counts;
  const bool cut = is_cut(settings, frame_counts), searched = wants_corners(settings, frame_counts);
  const bool disturbed =
      !cut && (counts.attempted == 0 ? counts.missing > 0 : 2 * counts.seen < counts.attempted);
  const int cells = settings->columns * settings->rows;
  const int room = settings->max_features - count_starting(settings, step, tracks, scratch);
  if (cut) {
    end_all(settings, tracks);
  } else if (settings->max_features > 0 && counts.seen + counts.found > room) {
    turn_away(settings, tracks, room - counts.seen, scratch);
  }
  sync_lanes();
  int born = 0;
  if (searched) {
    // After a bad frame, some room is kept for the tracks that may come back.
    const int alive = cut ? 0 : counts.seen + counts.found + (disturbed ? 2 * counts.missing / 3 : 0);
    int free_count = list_slots(settings, tracks, SLOT_FREE, free_slots, scratch);
    free_count += list_slots(settings, tracks, SLOT_BAD_CORNER, free_slots + free_count, scratch);
    const int wanted = MIN(room - alive, free_count);
    if (wanted > 0) {
      const int2 threshold = find_threshold(cells, priorities, wanted, histogram, scratch);
      born = admit_corners(settings, candidates, priorities, threshold, free_slots, counts.next_id, tracks,
                           scratch);
    }
  }
  sync_lanes();
  for (int cell = LANE; cell < cells; cell += REFILL_LANES)
    occupants[cell] = EMPTY_CELL, candidates[cell] = 0;
  const FrameCounts next = {.disturbed = disturbed, .next_id = counts.next_id + born, .cut = cut};
  if (LANE == 0) *frame_counts = next;
}
