// The totals, and position and speed against time. A sample is [X, Y, speed, visible].

const plotCanvases = [...document.querySelectorAll("#plots canvas")];
const plotMargins = { left: 60, right: 20, top: 10, bottom: 22 };
const timeSpan = () => [data.series[0].time, Math.max(data.series.at(-1).time, data.series[0].time + 1e-3)];

/** Where a point is hidden its place is only an estimate, so the visible samples set the range. */
function rangeOf(column) {
  let low = column === 2 ? 0 : Infinity, high = -Infinity;
  for (const { points } of data.series) {
    for (const sample of points.filter((one) => one[3] && one[column] !== null)) {
      [low, high] = [Math.min(low, sample[column]), Math.max(high, sample[column])];
    }
  }
  if (high < low) return [0, 1];
  const margin = Math.max(Math.abs(high) * 1e-3, 1e-9);
  return high - low < margin ? [low, low + (high ? margin : 1)] : [low, high];
}

/** The lines are drawn once for each size, as the marker moves with every frame. */
function plotLines(canvas, column) {
  const { pen, width, height } = prepare(canvas), [first, last] = timeSpan(), [low, high] = rangeOf(column);
  const step = roundStep((high - low) / 4), bottom = step * Math.floor(low / step), top = step * Math.ceil(high / step);
  const { left, right } = plotMargins, floor = height - plotMargins.bottom;
  const x = (time) => left + ((width - left - right) * (time - first)) / (last - first);
  const y = (value) => floor - ((floor - plotMargins.top) * (value - bottom)) / (top - bottom);
  Object.assign(pen, { fillStyle: theme("--soft"), font: "12px system-ui, sans-serif", textAlign: "right" });
  for (let i = Math.round(bottom / step); i <= Math.round(top / step); ++i) {
    stroke(pen, theme("--line"), [[x(first), y(i * step)], [x(last), y(i * step)]]);
    pen.fillText(+(i * step).toPrecision(8), left - 6, y(i * step) + 4);
  }
  pen.textAlign = "center";
  const stride = roundStep(((last - first) * 110) / width);
  for (let i = Math.ceil(first / stride); i * stride <= last; ++i) pen.fillText(+(i * stride).toFixed(6), x(i * stride), height - 5);
  pen.save();
  pen.beginPath();
  pen.rect(0, 0, width, floor + 2);
  pen.clip();
  pen.lineWidth = 1.5;
  data.series[0].points.forEach((_, index) => {
    for (const onlyVisible of [false, true]) {
      pen.setLineDash(onlyVisible ? [] : [2, 4]);
      stroke(pen, colourOf(index, 45), data.series.map(({ time, points: { [index]: sample } }) =>
        sample[column] === null || (onlyVisible && !sample[3]) ? null : [x(time), y(sample[column])]));
    }
  });
  pen.restore();
  canvas.onclick = (event) => showNearest("time", first + ((last - first) * (event.offsetX - left)) / (width - left - right));
  return { pen, x, floor, width, pixels: pen.getImageData(0, 0, canvas.width, canvas.height) };
}

function drawPlots() {
  plotCanvases.forEach((canvas, column) => {
    if (canvas.clientWidth === 0) return; // As in a window that is being laid out.
    if (canvas.lines?.width !== canvas.clientWidth) canvas.lines = plotLines(canvas, column);
    const { pen, x, floor, pixels } = canvas.lines, now = x(shownPicture().time);
    pen.putImageData(pixels, 0, 0);
    stroke(pen, theme("--soft"), [[now, plotMargins.top], [now, floor]]);
  });
}

function setUpPlots() {
  const plots = reveal("plots", data.series);
  if (data.series.length === 0) return;
  const unit = data.ruler ? data.ruler.unit || "units" : "px", shown = data.series[0].points.length;
  const titles = [`X, in ${unit}`, `Y, in ${unit}`, `Speed, in ${unit}/s`];
  plots.querySelectorAll("h2").forEach((heading, i) => (heading.textContent = titles[i]));
  const legend = byId("legend");
  if (data.is_plane) {
    data.points.forEach((corner, index) => {
      append(legend, "span", "■ ").style.color = colourOf(index, 45);
      append(legend, "span", `${corner.name}. `);
    });
  }
  append(legend, "span", data.is_plane ? "The lines break where the plane is lost." : "A line is dotted where its point is hidden.");
  if (data.steady) append(legend, "span", " The camera's own motion is taken out.");
  if (shown < data.points.length) append(legend, "span", ` Only the first ${shown} points are drawn.`);
  viewer.listeners.push(drawPlots);
}

function fillText() {
  document.title = byId("name").textContent = `${data.name} – lktrack`;
  addFigure(data.frames, `frames of ${data.width}×${data.height}`);
  const count = data.points.length, visible = data.points.reduce((sum, point) => sum + point.visible, 0);
  if (count && !data.is_plane) addFigure(count, count === 1 ? "point" : "points");
  if (count) addFigure(`${Math.floor((100 * visible) / count / data.frames)}%`, data.is_plane ? "solved" : "visible");
  data.warnings.forEach((text) => append(reveal("warnings", data.warnings), "li", text));
}

fillText();
setUpPictures();
setUpPlots();
setUpPicker();
showNearest("frame", data.points[0]?.keys[0][0] ?? data.frame);
