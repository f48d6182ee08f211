// The figures, the tables and the charts of the whole solve.

const span = (item) => `${item.first_frame}–${item.last_frame}`;

/** Makes a table's row do something on a click, or on Enter. */
function linkRow(row, action) {
  Object.assign(row, { className: "link", tabIndex: 0, onclick: action });
  row.onkeydown = (event) => void (event.key === "Enter" && event.target === row && action());
}

/** Each row leads to the first frame that it speaks of. */
function fillTable(id, titles, cellsOf) {
  const table = reveal(id, data[id]), head = append(table, "tr");
  for (const title of titles) append(head, "th", title);
  for (const item of data[id]) {
    const row = append(table, "tr");
    for (const cell of cellsOf(item)) append(row, "td", cell);
    linkRow(row, () => {
      showFrame(Math.min(indexFrom(item.first_frame ?? item.frame ?? item.frames[0]), lastIndex));
      viewer.canvas.scrollIntoView({ block: "nearest" });
    });
  }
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
  byId(id).onclick = (event) => {
    showFrame(nearestIndex(first + ((last - first) * (event.offsetX - 44)) / (width - 64)));
    viewer.canvas.scrollIntoView({ block: "nearest" });
  };
  pen.lineWidth = 1.5;
  for (const [column, colour] of lines) {
    stroke(pen, theme(colour), data.series.map((row) => (row[column] === null ? null : [x(row[0]), y(row[column])])));
  }
}
