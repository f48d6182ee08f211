// The camera path and the points in 3D.

const view = {};

/** Frames the path and the bulk of the points, from behind and above the first camera. */
function showSegment(index) {
  const { path, points } = data.segments[index];
  const bounds = [0, 1, 2].map((axis) => {
    const sorted = points.map((point) => point[axis]).sort((a, b) => a - b);
    const bulk = sorted.length ? [0.1, 0.9].map((share) => sorted[Math.floor(share * sorted.length)]) : [];
    const values = [...bulk, ...path.map((pose) => pose[axis])];
    return [Math.min(...values), Math.max(...values)];
  });
  const size = Math.max(Math.hypot(...bounds.map(([low, high]) => high - low)), 1);
  const centre = bounds.map(([low, high]) => (low + high) / 2);
  Object.assign(view, { path, points, size, centre, yaw: 0.4, pitch: 0.55, zoom: 1.25, shift: [0, 0] });
}

function drawCamera(pen, colour, pose, project) {
  const [eye, right, ahead] = [0, 3, 6].map((start) => pose.slice(start, start + 3));
  const down = [1, 2, 0].map((i) => ahead[i] * right[(i + 1) % 3] - ahead[(i + 1) % 3] * right[i]);
  const length = view.size / (view.points.length ? 40 : 4), tall = data.height / data.width;
  const corners = [[1, 1], [1, -1], [-1, -1], [-1, 1], [1, 1]].map(([u, v]) =>
    project(eye.map((value, i) => value + length * (ahead[i] + 0.6 * (u * right[i] + v * tall * down[i])))));
  stroke(pen, colour, [...corners, ...corners.flatMap((corner) => [project(eye), corner])]);
}

function drawView() {
  if (!view.path) return;
  const { pen, width, height } = prepare(byId("view"));
  const scale = (view.zoom * Math.min(width, height)) / view.size;
  const [cosYaw, sinYaw, cosPitch, sinPitch] = [view.yaw, view.pitch].flatMap((angle) => [Math.cos(angle), Math.sin(angle)]);
  const project = (point) => {
    const x = point[0] - view.centre[0], y = point[1] - view.centre[1], z = point[2] - view.centre[2];
    const up = z * cosPitch + (y * cosYaw - x * sinYaw) * sinPitch;
    return [width / 2 + view.shift[0] + scale * (x * cosYaw + y * sinYaw), height / 2 + view.shift[1] - scale * up];
  };
  for (const point of view.points) {
    pen.fillStyle = point[3];
    pen.fillRect(...project(point), 2, 2);
  }
  view.path.forEach((pose, i) => {
    const colour = `hsl(${185 - (155 * i) / view.path.length} 95% 60%)`;
    pen.lineWidth = 2.5;
    if (i > 0) stroke(pen, colour, [project(view.path[i - 1]), project(pose)]);
    pen.lineWidth = 1;
    if (i % Math.ceil(view.path.length / 12) === 0) drawCamera(pen, colour, pose, project);
  });
}

function steer(event, right, down, zoom = 1) {
  event.preventDefault();
  if (event.shiftKey) view.shift = [view.shift[0] + right, view.shift[1] + down];
  else Object.assign(view, { yaw: view.yaw - right / 150, pitch: Math.max(-1.57, Math.min(1.57, view.pitch + down / 150)) });
  view.zoom *= zoom;
  drawView();
}

function setUpView() {
  const canvas = reveal("view", data.segments), menu = byId("segment");
  if (data.segments.length === 0) return;
  for (const segment of data.segments) append(menu, "option", `Segment ${segment.segment}, frames ${span(segment)}`);
  Object.assign(menu, { selectedIndex: data.shown, hidden: data.segments.length === 1 });
  showSegment(data.shown);
  menu.onchange = () => {
    showSegment(menu.selectedIndex);
    drawView();
  };
  const keys = { ArrowLeft: [-15, 0], ArrowRight: [15, 0], ArrowUp: [0, -15], ArrowDown: [0, 15], "+": [0, 0, 1.2], "-": [0, 0, 1 / 1.2] };
  canvas.onkeydown = (event) => void (keys[event.key] && steer(event, ...keys[event.key]));
  canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
  canvas.onpointermove = (event) => void (event.buttons && steer(event, event.movementX, event.movementY));
  canvas.onwheel = (event) => steer(event, 0, 0, event.deltaY < 0 ? 1.15 : 1 / 1.15);
}
