// The tracks that the user picks, and the arguments that they make.

const picks = { drop: new Set(), ground: new Set(), origin: new Set(), scale: new Set() };
const mostPicks = { origin: 1, scale: 2 };
const usesOf = (track) => Object.keys(picks).filter((use) => picks[use].has(track));
const idsOf = (use) => [...picks[use]].map((track) => track.id).sort((a, b) => (a < b ? -1 : 1)).join(",");

/** Why a track cannot serve, or nothing. */
function objection(track, use) {
  const { id, point, segment } = track, others = usesOf(track);
  if (use === "drop") return others.length ? `Track ${id} is used for --${others[0]}, so it cannot be dropped.` : "";
  if (!point) return `Track ${id} has no 3D point, and --${use} needs one. Pick a track with a yellow cross.`;
  if (segment !== data.shown) {
    return `Track ${id} has its 3D point in segment ${segment}, but segment ${data.shown} is the exported one. ` +
      `To use it, make the report with --segment ${segment}.`;
  }
  if (picks.drop.has(track)) return `Track ${id} is dropped, so it cannot be used for --${use}.`;
  const twin = use !== "origin" && [...picks[use]].find((other) => other.point.every((value, i) => value === point[i]));
  return twin ? `Tracks ${twin.id} and ${id} follow the same 3D point. Pick another.` : "";
}

/** `refusal` says why the last pick was not taken. */
function updateArguments(refusal = "") {
  const words = [], problems = [refusal], { drop, ground, origin, scale } = picks;
  const metres = Number(byId("metres").value.replace(",", ".")), hasMetres = metres >= 1e-9 && metres <= 1e9;
  if (drop.size) words.push(`--drop-tracks ${idsOf("drop")}`);
  if (ground.size >= 3) words.push(`--ground ${idsOf("ground")}`);
  else if (ground.size) problems.push(`--ground needs three tracks or more, and has ${ground.size}.`);
  if (origin.size) words.push(`--origin ${idsOf("origin")}`);
  if (scale.size === 2 && hasMetres) words.push(`--scale ${idsOf("scale")}=${metres}`);
  else if (scale.size) problems.push(scale.size === 1 ? "--scale needs a second track." : "--scale needs the distance, as a number of metres.");
  for (const { id, role } of new Set([...ground, ...origin, ...scale])) {
    if (role && role !== "scene") problems.push(`Track ${id} has the role ${role}, so its 3D point may be wrong.`);
  }
  byId("arguments").textContent = words.join(" ");
  byId("problem").textContent = problems.join(" ").trim();
  Object.assign(byId("copy"), { disabled: words.length === 0, textContent: "Copy" });
  markRows();
  redraw();
}

/** A second pick takes the first one back. Where the number is limited, the oldest gives way. */
function togglePick(track, use) {
  const chosen = picks[use];
  if (chosen.delete(track)) return updateArguments();
  const refusal = objection(track, use);
  if (!refusal && chosen.add(track).size > mostPicks[use]) chosen.delete([...chosen][0]);
  updateArguments(refusal);
}

function selectTrack(track) {
  marks.selected = track;
  markRows();
  drawTimeline();
  redraw();
}

function onPicturePress(press) {
  if (press.button !== 0) return;
  const spot = spotOf(press), pixel = toPixel(spot), track = trackAt(spot);
  const tool = document.querySelector("[name=tool]:checked").value;
  followPress(press, (now) => holdPixel(pixel, now), (isClick) => {
    if (isClick && tool === "select") selectTrack(track);
    else if (isClick && track) togglePick(track, tool);
  });
}

/** Where the clipboard is closed to the page, the text stays selected for the user to copy. */
async function copyArguments() {
  getSelection().selectAllChildren(byId("arguments"));
  try {
    await navigator.clipboard.writeText(byId("arguments").textContent);
    byId("copy").textContent = "Copied";
  } catch {
    byId("problem").textContent = "The browser does not let the page copy. Press Ctrl+C, or ⌘C.";
  }
}

function setUpPicks() {
  viewer.canvas.onpointerdown = onPicturePress;
  byId("metres").oninput = () => updateArguments();
  Object.assign(byId("copy"), { disabled: true, onclick: copyArguments });
  byId("clear").onclick = () => {
    for (const chosen of Object.values(picks)) chosen.clear();
    updateArguments();
  };
}
