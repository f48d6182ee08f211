const span = (item) => `${item.first_frame}–${item.last_frame}`;

function fillTable(id, titles, cellsOf) {
  const table = reveal(id, data[id]);
  [titles, ...data[id].map(cellsOf)].forEach((cells, index) => {
    const row = append(table, "tr");
    for (const cell of cells) append(row, index === 0 ? "th" : "td", cell);
  });
}

function fillText() {
  document.title = byId("name").textContent = `${data.name} – lktrack`;
  const solved = data.segments.reduce((sum, segment) => sum + segment.solved_frames, 0);
  for (const [value, label] of [
    [data.verdict, "verdict"],
    [data.frames, `frames of ${data.width}×${data.height}`],
    [`${Math.floor((100 * solved) / data.frames)}%`, "solved"],
    [data.segments.length, data.segments.length === 1 ? "segment" : "segments"],
    [data.mean_tracks, "tracks a frame"],
    [data.points, "3D points"],
  ]) {
    addFigure(value, label);
  }
  fillTable("reasons", ["Frames", "Cause and remedy"], (reason) => [reason.frames.join("–"), reason.message]);
  for (const id of ["warnings", "advice"]) data[id].forEach((text) => append(reveal(id, data[id]), "li", text));
  fillTable("segments", ["Segment", "Frames", "Solved", "Motion", "Error", "Parallax", "Focal length", "Verdict"], (s) => [
    s.segment, span(s), s.solved_frames, s.motion, `${s.rmse.toFixed(2)} px`, `${s.median_parallax_deg.toFixed(1)}°`,
    `${s.camera.fx.toFixed(1)} px, ${s.camera.source.focal}`, s.verdict,
  ]);
  fillTable("losses", ["Frames", "Reason"], (loss) => [span(loss), loss.reason]);
  fillTable("revisits", ["Kind", "Frame", "Seen before at", "Matches"], (r) => [r.kind, r.frame, r.earlier_frame, r.matches]);
}

/** `lines` are pairs of a column of the series and its colour. */
function drawChart(id, lines) {
  const { pen, width, height } = prepare(byId(id));
  const first = data.series[0][0], last = Math.max(data.series.at(-1)[0], first + 1);
  const largest = Math.max(...data.series.map((row) => row[lines[0][0]])) || 1;
  const step = roundStep(largest / 4), top = step * Math.ceil(largest / step);
  const x = (frame) => 44 + ((width - 64) * (frame - first)) / (last - first);
  const y = (value) => height - 22 - ((height - 32) * value) / top;
  pen.fillStyle = theme("--lost");
  for (const loss of data.losses) {
    const left = x(Math.max(loss.first_frame - 0.5, first));
    pen.fillRect(left, y(top), Math.max(x(Math.min(loss.last_frame + 0.5, last)) - left, 1), y(0) - y(top));
  }
  Object.assign(pen, { fillStyle: theme("--soft"), font: "12px system-ui, sans-serif", textAlign: "right" });
  for (let value = 0; value < top + step / 2; value += step) {
    stroke(pen, theme("--line"), [[x(first), y(value)], [x(last), y(value)]]);
    pen.fillText(+value.toPrecision(6), 38, y(value) + 4);
  }
  pen.textAlign = "center";
  const stride = roundStep(Math.max(((last - first) * 100) / width, 1));
  for (let frame = stride * Math.ceil(first / stride); frame <= last; frame += stride) pen.fillText(frame, x(frame), height - 5);
  pen.lineWidth = 1.5;
  for (const [column, colour] of lines) {
    stroke(pen, theme(colour), data.series.map((row) => (row[column] === null ? null : [x(row[0]), y(row[column])])));
  }
}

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

function draw() {
  drawView();
  drawChart("tracks", [[1, "--blue"], [2, "--orange"]]);
  drawChart("error", [[3, "--blue"]]);
}

fillText();
setUpView();
draw();
addEventListener("resize", draw);
