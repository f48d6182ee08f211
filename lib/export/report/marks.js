// What is drawn over the footage: the floor's grid, the tracks and their reprojected points.

/** `drawn` has the shown frame's tracks, each with its `pixel` and, if it has a point, its `reprojected` one. */
const marks = { drawn: [], grid: [], pointer: null, selected: null };
const roleColours = { scene: "#35e08a", moving: "#ff5ce1", overlay: "#5cb8ff", outlier: "#ff4d4d", unused: "#c4ccd4" };
const pointColour = "#ffe14d", gridColour = "#7ff0ff";
const isOn = (id) => byId(id).checked;

/** In the segment's own units, so that the lines are a round length apart. */
const gridStep = (segment) => roundStep(segment.depth / 20);

/** Squares around the camera's foot, which fade with distance. Their sides are cut in pieces, since a lens bends them. */
function gridLines(camera, segment) {
  const step = gridStep(segment) / segment.depth, reach = Math.min(Math.ceil((2.5 + Math.abs(camera.centre[2])) / step), 40);
  const [x0, y0] = camera.centre.map((value) => Math.round(value / step)), lines = [];
  for (let i = -reach; i <= reach; ++i) {
    for (let j = -reach; j <= reach; ++j) {
      const distance = Math.hypot(i, j), pieces = distance < 6 ? 12 : 3;
      if (distance >= reach) continue;
      for (const [dx, dy] of [[1, 0], [0, 1]]) {
        const pixels = Array.from({ length: pieces + 1 }, (_, k) =>
          camera.project([step * (x0 + i + (dx * k) / pieces), step * (y0 + j + (dy * k) / pieces), 0]));
        if (pixels.some(Boolean)) lines.push({ pixels, strength: Math.min(Math.ceil(8 * (1 - distance / reach)), 4) });
      }
    }
  }
  return lines;
}

function drawGrid(pen, spot, [across, down]) {
  pen.save();
  pen.rect(...spot([-0.5, -0.5]), across * data.width, down * data.height);
  pen.clip();
  for (const strength of [1, 2, 3, 4]) {
    pen.globalAlpha = 0.2 * strength;
    stroke(pen, gridColour, marks.grid.filter((line) => line.strength === strength).flatMap((line) => [...line.pixels.map(spot), null]));
  }
  pen.restore();
}

function describeGrid(segment) {
  byId("grid").textContent = segment?.has_floor
    ? `The grid's squares are ${+gridStep(segment).toPrecision(3)} ${segment.is_metric ? "m" : "units"} wide.` : "";
  byId("floor").textContent = !segment ? "This frame has no camera, so it has no grid and no reprojected points."
    : segment.has_floor ? ""
    : segment.points.length === 0 ? "This segment has no 3D points, so it has no floor, no grid and no reprojected points."
    : "No floor was found in this segment, so there is no grid. Put three tracks on the ground, and run lktrack again with --ground.";
}

function drawTracks(pen, spot) {
  for (const [role, colour] of Object.entries(roleColours)) {
    const group = marks.drawn.filter(({ track }) => (track.role ?? (track.point ? "scene" : "unused")) === role);
    pen.globalAlpha = 0.6;
    stroke(pen, colour, group.flatMap(({ track }) => [...[0, 1, 2].map((age) => spot(pixelOf(track, viewer.index - age))), null]));
    Object.assign(pen, { globalAlpha: 1, fillStyle: colour }).beginPath();
    for (const [x, y] of group.map(({ pixel }) => spot(pixel))) {
      pen.moveTo(x + 3, y);
      pen.arc(x, y, 3, 0, 2 * Math.PI);
    }
    pen.fill();
  }
}

function drawPoints(pen, spot) {
  const gain = isOn("magnify") ? 10 : 1, arm = viewer.zoom > 2 ? 7 : 4;
  stroke(pen, pointColour, marks.drawn.filter(({ reprojected }) => reprojected).flatMap(({ pixel, reprojected }) => {
    const [x, y] = spot(pixel.map((value, i) => value + gain * (reprojected[i] - value)));
    return [spot(pixel), [x, y], null, [x - arm, y], [x + arm, y], null, [x, y - arm], [x, y + arm], null];
  }));
}

/** The track that is drawn nearest to a spot of the canvas, if one is close. */
function trackAt(spot) {
  const [x, y] = toPixel(spot), [across, down] = viewScale();
  let nearest = null, least = 12;
  for (const { track, pixel } of marks.drawn) {
    const distance = Math.hypot((pixel[0] - x) * across, (pixel[1] - y) * down);
    if (distance < least) [nearest, least] = [track, distance];
  }
  return nearest;
}

function describeTrack({ id, role, error, point }) {
  return [`track ${id}`, role, error !== null && `${error.toFixed(2)} px`, !point && "no 3D point"].filter(Boolean).join(", ");
}

function drawRings(pen, spot) {
  const hovered = marks.pointer && trackAt(marks.pointer);
  for (const { track, pixel } of marks.drawn) {
    const uses = usesOf(track), isSingledOut = track === hovered || track === marks.selected;
    if (uses.length === 0 && !isSingledOut) continue;
    const [x, y] = spot(pixel);
    for (const [strokeStyle, lineWidth] of [["#000", 4], [uses.includes("drop") ? roleColours.outlier : "#fff", 2]]) {
      Object.assign(pen, { strokeStyle, lineWidth }).beginPath();
      pen.arc(x, y, track === marks.selected ? 11 : 8, 0, 2 * Math.PI);
      pen.stroke();
    }
    const text = [isSingledOut ? describeTrack(track) : track.id, ...uses].join(", ");
    pen.font = labelFont;
    drawLabel(pen, text, [Math.min(x + 2, viewer.canvas.clientWidth - pen.measureText(text).width - 14), Math.max(y - 4, 22)]);
  }
  viewer.canvas.ariaDescription = hovered ? describeTrack(hovered) : "";
}

function drawMarks() {
  const shown = shownFrame(), camera = shown.numbers && cameraOf(shown), segment = data.segments[shown.segment];
  marks.grid = isOn("show-grid") && segment?.has_floor ? gridLines(camera, segment) : [];
  marks.drawn = [];
  for (const track of tracks) {
    const pixel = pixelOf(track, viewer.index);
    if (pixel) marks.drawn.push({ track, pixel, reprojected: track.segment === shown.segment ? camera.project(track.point) : null });
  }
  // toCanvas measures the page at each call, which is too slow for so many marks.
  const pen = drawPicture(), [left, top] = toCanvas([0, 0]), [across, down] = viewScale();
  const spot = (pixel) => pixel && [left + across * pixel[0], top + down * pixel[1]];
  drawGrid(pen, spot, [across, down]);
  if (isOn("show-tracks")) drawTracks(pen, spot);
  if (isOn("show-points")) drawPoints(pen, spot);
  drawRings(pen, spot);
  describeGrid(segment);
}

function setUpMarks() {
  const { canvas } = viewer, roles = new Set(tracks.map((track) => track.role));
  const legend = data.tracks.measured ? Object.entries(roleColours).filter(([role]) => roles.has(role))
    : [["with a 3D point", roleColours.scene], ["without", roleColours.unused]];
  for (const [name, colour, sign = "●"] of [...legend, ["reprojected", pointColour, "✚"]]) {
    Object.assign(append(byId("legend"), "span", ` ${sign} `).style, { color: colour, textShadow: "0 0 1px #000" });
    byId("legend").append(name);
  }
  const point = (spot) => {
    const before = marks.pointer && trackAt(marks.pointer);
    marks.pointer = spot;
    if (before !== (spot && trackAt(spot))) redraw();
  };
  canvas.onpointermove = (event) => point(spotOf(event));
  canvas.onpointerleave = () => point(null);
  byId("layers").onchange = redraw;
  viewer.listeners.push(drawMarks);
}
