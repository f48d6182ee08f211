// Placing points, keys, corners, the ruler and the zero, and saving them in the form that lktrack reads.

/** A key is [frame, x, y]. A plane is four points with one key each. `result` is a point's place in the results. */
const picker = {
  points: data.points.map(({ id, name, keys }, result) => ({ id, name, keys, result })),
  chosen: null,
  ruler: data.ruler ? data.ruler.ends.map((end) => [data.frame, ...end]) : [],
  zero: data.zero ? [[data.frame, ...data.zero]] : [],
};
const cornerNames = ["top left", "top right", "bottom right", "bottom left"];
const saveName = data.is_plane ? "corners.toml" : "queries.csv";
const toolInput = (selector) => document.querySelector(`[name=tool]${selector}`);
const pixelsText = (keys) => keys.flatMap((key) => key.slice(1).map((value) => +value.toFixed(2))).join(",");
const cornerKeys = () => picker.points.map((point) => point.keys[0]);
const labelOf = (point) => point.name || point.id;
const hueOf = (point) => (data.is_plane ? point.id : point.result ?? point.id);

/** As lktrack writes a name: what a spreadsheet would run as a formula gets an apostrophe. */
const csvText = (text) => (text ? `"${/^['\s]*[=+\-@]/.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"` : "");

function queryFile() {
  if (data.is_plane) return `corners = "${pixelsText(cornerKeys())}"\nframe = ${cornerKeys()[0][0]}\n`;
  const rows = picker.points.flatMap(({ id, name, keys }) => keys.map((key) => [id, csvText(name), key[0], pixelsText([key])]));
  return ["track_id,name,frame,x,y", ...rows, ""].join("\n");
}

/** Why the query cannot be saved yet, or nothing. */
function obstacle() {
  const { points } = picker;
  if (!data.is_plane) {
    const names = points.map((point) => point.name).filter(Boolean);
    if (new Set(names).size < names.length) return "Two points have the same name.";
    return points.length ? "" : "Click a point in the picture.";
  }
  if (points.length < 4) return `Click the ${cornerNames[points.length]} corner.`;
  const turns = cornerKeys().map(([, x, y], i, keys) => {
    const [, x1, y1] = keys[(i + 1) % 4], [, x2, y2] = keys[(i + 2) % 4];
    return Math.sign((x1 - x) * (y2 - y1) - (y1 - y) * (x2 - x1));
  });
  return Math.abs(turns.reduce((sum, turn) => sum + turn)) === 4 ? "" : "The corners are crossed or bent inwards.";
}

function commandLine() {
  const words = [data.is_plane ? "lktrack plane CLIP --config" : "lktrack follow CLIP --points", saveName];
  const { ruler, zero } = picker;
  // Without it, the saved numbers would name other frames.
  if (data.first_number) words.push(`--first-frame ${data.first_number}`);
  // A unit is free text, and this line goes into a shell.
  const length = byId("length").value.replace(",", ".").replace(/[^\p{L}\d.-]/gu, "");
  if (ruler.length === 2) words.push(`--ruler ${pixelsText(ruler)}=${length}`);
  if (zero.length) words.push(`--zero ${pixelsText(zero)}`);
  if (data.steady) words.push("--steady");
  if (ruler.length === 2 || zero.length) words.push(`--frame ${[...ruler, ...zero][0][0]}`);
  return words.join(" ");
}

function updateQuery() {
  byId("problem").textContent = obstacle();
  byId("save").disabled = obstacle() !== "";
  byId("command").textContent = commandLine();
  redraw();
}

function addButton(cell, text, action) {
  append(cell, "button", text).onclick = action;
}

function removeKeys(point, isRemoved) {
  point.keys = point.keys.filter((key) => !isRemoved(key));
  picker.points = picker.points.filter((other) => other.keys.length > 0);
  if (!picker.points.includes(picker.chosen)) picker.chosen = null;
  listPoints();
}

function fillPointRow(row, point) {
  const [choice, name, keys, visible, actions] = [0, 1, 2, 3, 4].map(() => append(row, "td"));
  const label = append(choice, "label");
  Object.assign(append(label, "input"), { type: "radio", name: "chosen", checked: point === picker.chosen }).onchange = () => {
    picker.chosen = point;
    toolInput("[value=key]").checked = true;
    redraw();
  };
  append(label, "span", " ■ ").style.color = colourOf(hueOf(point), 45);
  append(label, "span", point.id);
  Object.assign(append(name, "input"), { value: point.name, ariaLabel: "Name" }).oninput = (event) => {
    point.name = event.target.value.trim();
    updateQuery();
  };
  for (const [frame] of point.keys) addButton(keys, frame, () => showNearest("frame", frame));
  if (point.result !== undefined) visible.textContent = `${Math.floor((100 * data.points[point.result].visible) / data.frames)}%`;
  addButton(actions, "Remove key here", () => removeKeys(point, (key) => key[0] === shownPicture().frame));
  addButton(actions, "Remove point", () => removeKeys(point, () => true));
}

function listPoints() {
  const table = byId("points");
  table.replaceChildren();
  if (!data.is_plane && picker.points.length) {
    const head = append(table, "tr");
    for (const title of ["Point", "Name", "Keys in frames", "Visible", ""]) append(head, "th", title);
    for (const point of picker.points) fillPointRow(append(table, "tr"), point);
  }
  updateQuery();
}

/** Each of the user's marks in the shown frame, with its colour and its label. */
function handles() {
  return [
    ...picker.points.flatMap((point) => point.keys.map((key) => ({ key, point, colour: colourOf(hueOf(point)), label: labelOf(point) }))),
    ...picker.ruler.map((key) => ({ key, colour: "#fff", label: "ruler" })),
    ...picker.zero.map((key) => ({ key, colour: "#fff", label: "zero" })),
  ].filter(({ key }) => key[0] === shownPicture().frame);
}

/** A point must lie in the picture, but a corner need not. */
const confine = (pixel) =>
  data.is_plane ? pixel : pixel.map((value, i) => Math.max(0, Math.min([data.width, data.height][i] - 1, value)));

function addPoint(key, name = "") {
  picker.chosen = { id: picker.points.reduce((free, point) => Math.max(free, point.id + 1), 0), name, keys: [key] };
  picker.points.push(picker.chosen);
}

function place(pixel) {
  const { frame } = shownPicture(), key = [frame, ...confine(pixel)], tool = toolInput(":checked").value;
  if (data.is_plane) {
    if (picker.points.length && cornerKeys()[0][0] !== frame) picker.points = [];
    if (picker.points.length < 4) addPoint(key, cornerNames[picker.points.length]);
  } else if (Math.hypot(key[1] - pixel[0], key[2] - pixel[1]) > 1) {
    return;
  } else if (tool === "ruler" || tool === "zero") {
    picker[tool] = tool === "ruler" && picker.ruler.length === 1 ? [...picker.ruler, key] : [key];
    // The command line has one frame for both.
    for (const other of [...picker.ruler, ...picker.zero]) other[0] = frame;
  } else if (tool === "key" && picker.chosen) {
    picker.chosen.keys = [...picker.chosen.keys.filter((other) => other[0] !== frame), key].sort((a, b) => a[0] - b[0]);
  } else {
    addPoint(key);
  }
}

const outline = (spots) => (spots.length === 4 ? [...spots, spots[0]] : spots);

/** A ring where a point is seen and a cross where it is hidden, each with its trail. */
function drawResults(pen) {
  const { marks, frame } = shownPicture(), recent = data.pictures.slice(Math.max(0, viewer.index - 30), viewer.index + 1);
  if (data.is_plane) return void (marks[0]?.[2] && stroke(pen, colourOf(0), outline(marks.map(toCanvas))));
  for (const point of picker.points.filter(({ result }) => marks[result])) {
    const [x, y] = toCanvas(marks[point.result]), colour = colourOf(point.result);
    stroke(pen, colour, recent.map((picture) => toCanvas(picture.marks[point.result])));
    if (marks[point.result][2]) {
      pen.beginPath();
      pen.arc(x, y, 6, 0, 2 * Math.PI);
      pen.stroke();
    } else {
      stroke(pen, colour, [[x - 5, y - 5], [x + 5, y + 5], null, [x - 5, y + 5], [x + 5, y - 5]]);
    }
    if (!point.keys.some((key) => key[0] === frame)) drawLabel(pen, labelOf(point), [x, y]);
  }
}

function drawPicker() {
  const pen = drawPicture();
  const spotsOf = (keys) => keys.filter((key) => key[0] === shownPicture().frame).map((key) => toCanvas(key.slice(1)));
  pen.lineWidth = 1.5;
  drawResults(pen);
  stroke(pen, "#fff", outline(spotsOf(data.is_plane ? cornerKeys() : picker.ruler)));
  for (const { key, colour, label } of handles()) {
    const [x, y] = toCanvas(key.slice(1));
    for (const [strokeStyle, lineWidth] of [["#000", 3.5], [colour, 1.5]]) {
      Object.assign(pen, { strokeStyle, lineWidth }).strokeRect(x - 7, y - 7, 14, 14);
      pen.strokeRect(x - 0.25, y - 0.25, 0.5, 0.5);
    }
    drawLabel(pen, label, [x, y]);
  }
}

function onPress(press) {
  if (press.button !== 0) return;
  const start = spotOf(press), pixel = toPixel(start);
  const distance = (spot) => Math.hypot(spot[0] - start[0], spot[1] - start[1]);
  // The ruler and the zero are often placed on a mark that is already there.
  const tool = toolInput(":checked").value, isMeasuring = tool === "ruler" || tool === "zero";
  const held = handles().find(({ key, label, point }) => distance(toCanvas(key.slice(1))) < 9 && (!isMeasuring || (!point && label === tool)));
  const grip = held && held.key.slice(1).map((value, i) => value - pixel[i]);
  const drag = (spot) => {
    if (held) held.key.splice(1, 2, ...confine(toPixel(spot).map((value, i) => value + grip[i])));
    else holdPixel(pixel, spot);
  };
  followPress(press, drag, (isClick) => {
    if (held?.point) picker.chosen = held.point;
    if (!held && isClick) place(pixel);
    listPoints();
  });
}

function setUpPicker() {
  byId("task").textContent = data.is_plane ? "The plane's corners" : "Points";
  byId("tools").hidden = data.is_plane;
  if (data.ruler) byId("length").value = `${data.ruler.length}${data.ruler.unit}`;
  byId("length").oninput = updateQuery;
  viewer.canvas.onpointerdown = onPress;
  viewer.listeners.push(drawPicker);
  byId("clear").onclick = () => {
    Object.assign(picker, { points: [], chosen: null, ruler: [], zero: [] });
    listPoints();
  };
  byId("save").textContent = `Save ${saveName}`;
  byId("save").onclick = () => {
    const href = URL.createObjectURL(new Blob([queryFile()], { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: saveName }).click();
  };
  listPoints();
}
