// One frame at a time, with zoom and pan. Pixel (0, 0) is the centre of the top-left one, as in lktrack's files.

const viewer = { canvas: byId("picture"), image: null, index: 0, zoom: 1, centre: null, listeners: [] };
const redraw = () => viewer.listeners.forEach((listener) => listener());

/** The canvas's pixels to one of the clip's, across and down. */
function viewScale() {
  const { clientWidth, clientHeight } = viewer.canvas;
  const down = viewer.zoom * Math.min(clientWidth / data.width / data.pixel_aspect, clientHeight / data.height);
  return [down * data.pixel_aspect, down];
}

const canvasMiddle = () => [viewer.canvas.clientWidth / 2, viewer.canvas.clientHeight / 2];
const toCanvas = (pixel) => canvasMiddle().map((middle, i) => middle + (pixel[i] - viewer.centre[i]) * viewScale()[i]);
const toPixel = (spot) => canvasMiddle().map((middle, i) => viewer.centre[i] + (spot[i] - middle) / viewScale()[i]);

function spotOf(event) {
  const box = viewer.canvas.getBoundingClientRect();
  return [event.clientX - box.left, event.clientY - box.top];
}

/** Pans so that `pixel` lies under `spot`, as far as the picture stays in view. */
function holdPixel(pixel, spot) {
  const under = toPixel(spot), size = [data.width, data.height];
  viewer.centre = viewer.centre.map((value, i) => Math.max(0, Math.min(size[i], value + pixel[i] - under[i])));
}

function resetView() {
  Object.assign(viewer, { zoom: 1, centre: [(data.width - 1) / 2, (data.height - 1) / 2] });
}

/** Returns the pen, for the marks. Without an image, a dark rectangle stands for the frame. */
function drawPicture() {
  const { pen } = prepare(viewer.canvas), [across, down] = viewScale();
  const box = [...toCanvas([-0.5, -0.5]), data.width * across, data.height * down];
  Object.assign(pen, { imageSmoothingEnabled: down < 4, fillStyle: "#262d36" });
  if (viewer.image) pen.drawImage(viewer.image, ...box);
  else pen.fillRect(...box);
  return pen;
}

const labelFont = "13px system-ui, sans-serif";

function drawLabel(pen, text, [x, y]) {
  pen.save();
  Object.assign(pen, { font: labelFont, lineWidth: 3, lineJoin: "round", strokeStyle: "#000", fillStyle: "#fff" });
  pen.strokeText(text, x + 10, y - 8);
  pen.fillText(text, x + 10, y - 8);
  pen.restore();
}

/** Calls `onDrag` with each spot once the pointer has really moved, and then `onEnd` with whether it was a click. */
function followPress(press, onDrag, onEnd) {
  const { canvas } = viewer, start = spotOf(press), events = new AbortController();
  const listen = (type, listener) => canvas.addEventListener(type, listener, { signal: events.signal });
  let hasMoved = false;
  canvas.setPointerCapture(press.pointerId);
  listen("pointermove", (move) => {
    const spot = spotOf(move);
    hasMoved ||= Math.hypot(spot[0] - start[0], spot[1] - start[1]) > 3;
    if (!hasMoved) return;
    onDrag(spot);
    redraw();
  });
  for (const type of ["pointerup", "pointercancel"]) {
    listen(type, () => {
      events.abort();
      onEnd(!hasMoved && type === "pointerup");
    });
  }
}

/** A `leastZoom` below 1 allows a margin around the picture. */
function setUpViewer(leastZoom = 1) {
  const { canvas } = viewer;
  canvas.style.aspectRatio = (data.width * data.pixel_aspect) / data.height;
  resetView();
  addEventListener("resize", redraw);
  canvas.onwheel = (event) => {
    event.preventDefault();
    const spot = spotOf(event), pixel = toPixel(spot);
    viewer.zoom = Math.max(leastZoom, Math.min(64, viewer.zoom * (event.deltaY < 0 ? 1.25 : 0.8)));
    holdPixel(pixel, spot);
    if (Math.abs(viewer.zoom - 1) < 1e-6) resetView();
    redraw();
  };
}
