// One frame at a time, with zoom and pan. Pixel (0, 0) is the centre of the top-left one, as in lktrack's files.

const viewer = { canvas: byId("picture"), image: new Image(), index: 0, zoom: 1, centre: null, listeners: [] };
const shownPicture = () => data.pictures[viewer.index];
const redraw = () => viewer.listeners.forEach((listener) => listener());

/** The same hues as in the overlay. */
const colourOf = (index, lightness = 66) => `hsl(${190 + 137 * index} 90% ${lightness}%)`;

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

function showPicture(index) {
  byId("slider").value = viewer.index = Math.max(0, Math.min(data.pictures.length - 1, index));
  const { frame, time, jpeg } = shownPicture();
  byId("place").textContent = `frame ${frame}, ${time.toFixed(3)} s`;
  viewer.image.src = `data:image/jpeg;base64,${jpeg}`;
  if (viewer.image.complete) redraw();
}

/** `member` is "frame" or "time". */
function showNearest(member, value) {
  const misses = data.pictures.map((picture) => Math.abs(picture[member] - value));
  showPicture(misses.indexOf(Math.min(...misses)));
}

/** Returns the pen, for the marks. */
function drawPicture() {
  const { pen } = prepare(viewer.canvas), [across, down] = viewScale();
  pen.imageSmoothingEnabled = down < 4;
  pen.drawImage(viewer.image, ...toCanvas([-0.5, -0.5]), data.width * across, data.height * down);
  return pen;
}

function setUpViewer() {
  const { canvas } = viewer;
  canvas.style.aspectRatio = (data.width * data.pixel_aspect) / data.height;
  resetView();
  viewer.image.onload = redraw;
  addEventListener("resize", redraw);
  Object.assign(byId("slider"), { max: data.pictures.length - 1, oninput: (event) => showPicture(+event.target.value) });
  byId("back").onclick = () => showPicture(viewer.index - 1);
  byId("on").onclick = () => showPicture(viewer.index + 1);
  canvas.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    showPicture(viewer.index + step);
  };
  canvas.onwheel = (event) => {
    event.preventDefault();
    const spot = spotOf(event), pixel = toPixel(spot);
    // Below 1 there is a margin, for the corners of a plane that lie outside the picture.
    viewer.zoom = Math.max(data.is_plane ? 0.4 : 1, Math.min(64, viewer.zoom * (event.deltaY < 0 ? 1.25 : 0.8)));
    holdPixel(pixel, spot);
    if (Math.abs(viewer.zoom - 1) < 1e-6) resetView();
    redraw();
  };
  if (data.pictures.length < data.frames) {
    byId("thinned").textContent =
      `This page holds ${data.pictures.length} of the ${data.frames} frames. For others, make it with --start and --end.`;
  }
}
