// The flow around a point, from the tracks near it.
//
// Each pass leaves `anchors`: all slots' x in the frame before, then all their y, far away unless the slot
// has a good match. Taking the nearest anchor in each residue class of slots gives NEIGHBOURS near ones, the
// very nearest among them, with no sorting and no index.

#define FAR_AWAY 1e9f
#define NEIGHBOUR_PIECES LANE_PIECES(NEIGHBOURS)

typedef struct {
  vfloat x[NEIGHBOUR_PIECES];  // From the point.
  vfloat y[NEIGHBOUR_PIECES];
  vfloat flow_x[NEIGHBOUR_PIECES];
  vfloat flow_y[NEIGHBOUR_PIECES];
  vfloat misfit[NEIGHBOUR_PIECES];
  vfloat weight[NEIGHBOUR_PIECES];  // Falls with distance and uncertainty; 0 where a class has no anchor.
} Neighbours;

typedef struct {
  float4 gradient;
  float2 flow;
  float misfit;  // Typical of the neighbours.
  float count;
  float scatter;  // The variance of their flow about the fit.
} LocalFlow;

INLINE LocalFlow no_flow(void) {
  const LocalFlow none = {(float4)0, (float2)0, 0, 0, 0};
  return none;
}

// There are enough neighbours to trust the fit.
INLINE bool is_surrounded(LocalFlow around) {
  return around.count >= 8;
}

INLINE void store_anchor(constant Settings* settings, global float* anchors, int slot, bool good, float2 p) {
  anchors[slot] = good ? p.x : FAR_AWAY;
  anchors[settings->slots + slot] = good ? p.y : FAR_AWAY;
}

INLINE void find_neighbours(const Scene* scene, global const float* anchors, global const Match* matches,
                            int slot, float2 p, Neighbours* near) {
  const int slots = scene->settings->slots;
  const float close = square(6 * scene->settings->spacing);
  vfloat least[NEIGHBOUR_PIECES];
  vint best[NEIGHBOUR_PIECES];
#pragma unroll
  for (int i = 0; i < NEIGHBOUR_PIECES; ++i) least[i] = FAR_AWAY, best[i] = 0;
#pragma unroll(LANES > 1 ? 8 : 1)
  for (int base = 0; base < slots; base += NEIGHBOURS) {
#pragma unroll
    for (int i = 0; i < NEIGHBOUR_PIECES; ++i) {
      global const float* at = anchors + base + PIECE_START(i);
      const vfloat x = LOAD(global, at) - p.x, y = LOAD(global, at + slots) - p.y, distance = x * x + y * y;
      const vint nearer = distance < least[i] && distance > 0;  // Not the point itself.
      best[i] = nearer ? (vint)base : best[i];
      least[i] = nearer ? distance : least[i];
    }
  }
#pragma unroll
  for (int i = 0; i < NEIGHBOUR_PIECES; ++i) {
    const vint index = best[i] + PIECE_START(i) + VECTOR_INDEX, real = least[i] < FAR_AWAY;
    const vint field = index * (int)(sizeof(Match) / sizeof(float));
    const vfloat doubt = gather_floats(&matches->uncertainty, field) * (1 / 0.15f);
    const vfloat nearness = close / ((close + least[i]) * (1 + doubt * doubt));
    near->x[i] = WHERE(real, gather_floats(anchors, index) - p.x);
    near->y[i] = WHERE(real, gather_floats(anchors + slots, index) - p.y);
    near->flow_x[i] = WHERE(real, gather_floats((global const float*)&matches->flow, field));
    near->flow_y[i] = WHERE(real, gather_floats((global const float*)&matches->flow + 1, field));
    near->misfit[i] = WHERE(real, gather_floats(&matches->misfit, field));
    near->weight[i] = WHERE(real, nearness);
  }
}

// The squared distance between each neighbour's flow and what this flow and gradient give for it.
INLINE vfloat disagreement(const Neighbours* near, int i, float2 flow, float4 gradient) {
  const vfloat x = near->flow_x[i] - flow.x - gradient.x * near->x[i] - gradient.y * near->y[i];
  const vfloat y = near->flow_y[i] - flow.y - gradient.z * near->x[i] - gradient.w * near->y[i];
  return x * x + y * y;
}

// An affine flow by reweighted least squares, with a Cauchy loss whose scale follows the residuals down.
INLINE LocalFlow fit_flow(const Scene* scene, const Neighbours* near) {
  LocalFlow fit = no_flow();
  vfloat count = 0, inverse_misfit = 0;
  for (int i = 0; i < NEIGHBOUR_PIECES; ++i) {
    count += WHERE(near->weight[i] > 0, 1);
    inverse_misfit += WHERE(near->weight[i] > 0, 1 / near->misfit[i]);
  }
  const float2 totals = group_sum2(count, inverse_misfit, scene->sums);
  fit.count = totals.x;
  if (fit.count == 0) return fit;
  fit.misfit = totals.x / totals.y;
  float scale = FAR_AWAY;
  for (int round = 0; round < 5; ++round) {
    vfloat w = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0, u = 0, v = 0, ux = 0, uy = 0, vx = 0, vy = 0, e = 0;
    for (int i = 0; i < NEIGHBOUR_PIECES; ++i) {
      const vfloat error = disagreement(near, i, fit.flow, fit.gradient);
      const vfloat weight = near->weight[i] * scale / (scale + error);
      const vfloat wx = weight * near->x[i], wy = weight * near->y[i];
      w += weight, x += wx, y += wy, xx += wx * near->x[i], xy += wx * near->y[i], yy += wy * near->y[i];
      u += weight * near->flow_x[i], ux += wx * near->flow_x[i], uy += wy * near->flow_x[i];
      v += weight * near->flow_y[i], vx += wx * near->flow_y[i], vy += wy * near->flow_y[i];
      e += weight * error;
    }
    const float4 first = group_sum(x, y, u, v, scene->sums), second = group_sum(xx, xy, yy, w, scene->sums);
    const float share = 1 / second.w;
    const float4 mean = first * share;
    const float4 spread = second.xyyz * share - mean.xxyy * mean.xyxy + 25 * IDENTITY;
    fit.gradient =
        multiply(group_sum(ux, uy, vx, vy, scene->sums) * share - mean.zzww * mean.xyxy, invert(spread));
    fit.gradient = CLAMP(fit.gradient, (float4)-0.35f, (float4)0.35f);
    fit.flow = mean.zw - apply(fit.gradient, mean.xy);
    if (round > 0) {
      const float error = group_total(e, scene->sums) * share;
      fit.scatter = error;
      if (error < 0.25f) break;
      scale = 0.25f * error + 0.1f;
    } else {
      scale = 25;
    }
  }
  return fit;
}

// How many neighbours move as this flow says they should.
INLINE float count_support(const Scene* scene, const Neighbours* near, float2 flow, float4 gradient) {
  const float tolerance = square(scene->settings->spacing) + square(0.03f) * norm2(flow);
  vfloat count = 0;
  for (int i = 0; i < NEIGHBOUR_PIECES; ++i) {
    const vfloat allowed = tolerance + square(0.015f) * (near->x[i] * near->x[i] + near->y[i] * near->y[i]);
    const vfloat turned = disagreement(near, i, flow, gradient), shifted = disagreement(near, i, flow, 0);
    count += WHERE(near->weight[i] > 0 && MIN(turned, shifted) < allowed, 1);
  }
  return group_total(count, scene->sums);
}

// Rules out, as sources of a new start, the neighbours that move much like `flow`.
INLINE void strike_out(const Scene* scene, const Neighbours* near, float2 flow, vfloat* untried) {
  const float alike = square(1.5f * scene->settings->spacing);
  for (int i = 0; i < NEIGHBOUR_PIECES; ++i)
    untried[i] = WHERE(disagreement(near, i, flow, 0) > alike, untried[i]);
}

// The flow of the nearest untried neighbour. False if there is none.
INLINE bool nearest_untried(const Scene* scene, const Neighbours* near, const vfloat* untried, float2* flow) {
  vfloat least = 0, x = 0, y = 0, count = 0;
  for (int i = 0; i < NEIGHBOUR_PIECES; ++i) least = MIN(least, -untried[i]);
  const float nearest = -group_min(least, scene->sums);
  if (nearest <= 0) return false;
  for (int i = 0; i < NEIGHBOUR_PIECES; ++i) {
    const vfloat chosen = WHERE(untried[i] == nearest, 1);
    x += chosen * near->flow_x[i], y += chosen * near->flow_y[i], count += chosen;
  }
  const float4 sum = group_sum(x, y, count, 0, scene->sums);
  *flow = sum.xy / sum.z;
  return true;
}
