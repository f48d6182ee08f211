// From a segment's points to the pixels of a frame, by the models of lib/camera/projection.hpp.

const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

/** v + 2·u × (u × v + w·v), for the unit quaternion (w, u). */
function rotate(w, u, v) {
  const a = cross(u, v), b = cross(u, [a[0] + w * v[0], a[1] + w * v[1], a[2] + w * v[2]]);
  return [v[0] + 2 * b[0], v[1] + 2 * b[1], v[2] + 2 * b[2]];
}

function distortionOf({ model, distortion }) {
  const k = Array.from({ length: 8 }, (_, i) => distortion[i] ?? 0);
  if (model === "fisheye") {
    return (x, y) => {
      const r = Math.max(Math.hypot(x, y), 1e-12), theta = Math.atan(r), t2 = theta * theta;
      const gain = (theta * (1 + t2 * (k[0] + t2 * (k[1] + t2 * (k[2] + t2 * k[3]))))) / r;
      return [gain * x, gain * y];
    };
  }
  return (x, y) => {
    const r2 = x * x + y * y;
    const gain = (1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) / (1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7])));
    return [gain * x + 2 * k[2] * x * y + k[3] * (r2 + 2 * x * x), gain * y + k[2] * (r2 + 2 * y * y) + 2 * k[3] * x * y];
  };
}

/** The r² at which a lens's polynomial first folds back. Beyond it, points out of view would land in the picture. */
function foldOf(distort) {
  let radius = 0.02;
  const grows = ([x, y]) => [1, 1.02].map((factor) => distort(factor * radius * x, factor * radius * y))
    .reduce((inner, outer) => (outer[0] - inner[0]) * x + (outer[1] - inner[1]) * y > 0);
  while (radius < 28 && [[1, 0], [-1, 0], [0, 1], [0, -1]].every(grows)) radius *= 1.02;
  return radius * radius;
}

const lenses = data.segments.map(({ camera }) => {
  const distort = distortionOf(camera);
  return { ...camera, distort, fold: foldOf(distort) };
});

/** When the sensor read a pixel, from −½ to ½ of the readout. A rotated clip's rows lie another way. */
function readoutShare(pixel) {
  const share = data.rotation % 180 ? pixel[0] / (data.width - 1) : pixel[1] / (data.height - 1);
  return Math.max(-0.5, Math.min(0.5, share - 0.5)) * (data.rotation === 90 || data.rotation === 180 ? -1 : 1);
}

/** A solved frame's `centre`, and `project`, which gives a point's pixel or null. cameras.hpp explains the numbers. */
function cameraOf({ segment, numbers }) {
  const { model, fx, fy, cx, cy, distort, fold } = lenses[segment], [focal, w] = numbers;
  const [u, shift, turn, travel] = [2, 5, 8, 11].map((start) => numbers.slice(start, start + 3));
  const throughLens = ([x, y, z]) => {
    if (model === "equirectangular") return [fx * Math.atan2(x, z) + cx, fy * Math.atan2(y, Math.hypot(x, z)) + cy];
    if (z <= 0 || x * x + y * y > fold * z * z) return null;
    const bent = distort(x / z, y / z);
    return [focal * bent[0] + cx, ((focal * fy) / fx) * bent[1] + cy];
  };
  const project = (point) => {
    const seen = rotate(w, u, point).map((value, i) => value + shift[i]), pixel = throughLens(seen);
    if (!pixel || turn.length === 0) return pixel;
    const share = readoutShare(pixel), swing = cross(turn, seen);
    return throughLens(seen.map((value, i) => value + share * (swing[i] + travel[i])));
  };
  return { project, centre: rotate(-w, u, shift).map((value) => -value) };
}
