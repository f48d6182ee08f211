// The frames that the page holds as JPEG pictures, and stepping through them.

const shownPicture = () => data.pictures[viewer.index];

/** The same hues as in the overlay. */
const colourOf = (index, lightness = 66) => `hsl(${190 + 137 * index} 90% ${lightness}%)`;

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

function setUpPictures() {
  setUpViewer(data.is_plane ? 0.4 : 1); // A plane's corners may lie outside the picture.
  viewer.image = Object.assign(new Image(), { onload: redraw });
  Object.assign(byId("slider"), { max: data.pictures.length - 1, oninput: (event) => showPicture(+event.target.value) });
  byId("back").onclick = () => showPicture(viewer.index - 1);
  byId("on").onclick = () => showPicture(viewer.index + 1);
  viewer.canvas.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    showPicture(viewer.index + step);
  };
  if (data.pictures.length < data.frames) {
    byId("thinned").textContent =
      `This page holds ${data.pictures.length} of the ${data.frames} frames. For others, make it with --start and --end.`;
  }
}
