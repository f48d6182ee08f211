// The table of tracks. It sorts all that the page holds, and lists the first of them.

/** A column's title, the value that it sorts by, and its text if that is another. */
const trackColumns = [
  ["Track", (track) => track.id],
  ["Error", (track) => track.error, ({ error }) => (error === null ? "" : `${error.toFixed(2)} px`)],
  ["Role", (track) => track.role],
  ["Frames", (track) => track.first, ({ first, last }) => `${first}–${last}`],
  ["Length", (track) => track.observations],
  ["3D point", (track) => track.segment, ({ segment }) => (segment === null ? "none" : `in segment ${segment}`)],
];
const rowsAtOnce = 100;
const trackTable = { column: 1, isDescending: true, length: rowsAtOnce, rows: new Map() };

/** Where the track is furthest from its point, or else in its middle. */
function tellingIndex(track) {
  const indices = track.runs.flatMap(({ start, length }) => Array.from({ length }, (_, i) => start + i));
  let telling = indices[Math.floor(indices.length / 2)], largest = 0;
  for (const index of indices.filter((each) => shownFrames[each].segment === track.segment)) {
    const pixel = pixelOf(track, index), reprojected = cameraOf(shownFrames[index]).project(track.point) ?? pixel;
    const miss = Math.hypot(reprojected[0] - pixel[0], reprojected[1] - pixel[1]);
    if (miss > largest) [telling, largest] = [index, miss];
  }
  return telling;
}

function goToTrack(track) {
  const index = tellingIndex(track);
  if (viewer.zoom > 1) holdPixel(pixelOf(track, index), canvasMiddle());
  selectTrack(track);
  showFrame(index);
  viewer.canvas.scrollIntoView({ block: "nearest" });
}

function markRows() {
  for (const [track, row] of trackTable.rows) {
    row.ariaSelected = track === marks.selected;
    row.querySelector("input").checked = picks.drop.has(track);
  }
}

function sortedTracks() {
  const role = byId("role").value, id = byId("find").value.trim(), valueOf = trackColumns[trackTable.column][1];
  const sign = trackTable.isDescending ? -1 : 1;
  return tracks.filter((track) => (id ? `${track.id}` === id : !role || track.role === role)).sort((one, other) => {
    const a = valueOf(one), b = valueOf(other);
    // What has no value comes last either way.
    return a === b ? 0 : a === null ? 1 : b === null ? -1 : a < b ? -sign : sign;
  });
}

function addTrackRow(table, track) {
  const row = append(table, "tr");
  for (const [, valueOf, textOf = valueOf] of trackColumns) append(row, "td", textOf(track));
  Object.assign(append(append(row, "td"), "input"), { type: "checkbox", ariaLabel: `Drop track ${track.id}` }).onclick = (event) => {
    event.stopPropagation();
    togglePick(track, "drop");
  };
  linkRow(row, () => goToTrack(track));
  trackTable.rows.set(track, row);
}

function listTracks() {
  const table = byId("worst"), sorted = sortedTracks(), listed = sorted.slice(0, trackTable.length);
  for (const row of trackTable.rows.values()) row.remove();
  trackTable.rows.clear();
  for (const track of listed) addTrackRow(table, track);
  table.querySelectorAll("th").forEach((heading, column) => {
    heading.ariaSort = column !== trackTable.column ? null : trackTable.isDescending ? "descending" : "ascending";
  });
  byId("listed").textContent = sorted.length ? `${listed.length} of ${sorted.length} tracks are listed.` : "This page holds no such track.";
  byId("more").hidden = listed.length === sorted.length;
  markRows();
}

function setUpTrackTable() {
  const head = append(reveal("worst", tracks), "tr"), menu = byId("role");
  trackColumns.forEach(([title], column) => {
    append(append(head, "th"), "button", title).onclick = () => {
      const isDescending = column === trackTable.column ? !trackTable.isDescending : title === "Error" || title === "Length";
      Object.assign(trackTable, { column, isDescending });
      listTracks();
    };
  });
  append(head, "th", "Drop");
  append(menu, "option", "All roles").value = "";
  for (const role of data.tracks.roles) append(menu, "option", role);
  menu.hidden = !data.tracks.measured;
  byId("unmeasured").hidden = data.tracks.measured;
  menu.onchange = byId("find").oninput = listTracks;
  byId("find").onkeydown = (event) => void (event.key === "Enter" && trackTable.rows.values().next().value?.click());
  byId("more").onclick = () => {
    trackTable.length += 5 * rowsAtOnce;
    listTracks();
  };
  listTracks();
}
