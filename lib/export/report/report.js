// Puts the page together.

function draw() {
  drawView();
  drawChart("tracks", [[1, "--blue"], [2, "--orange"]]);
  drawChart("error", [[3, "--blue"]]);
  drawTimeline();
}

/** Says what the page leaves out to stay small. */
function noteThinning() {
  const { stride, frames } = data.footage, { count, total } = data.tracks;
  if (stride > 1) {
    addNote(`To stay small, this page holds ${frames.length} of the ${data.frames} frames, one in ${stride}. ` +
      "For the others, make it with --start and --end.");
  }
  if (count < total) {
    addNote(`This page holds ${count} of the ${total} tracks. Of those in its frames, it keeps the worst and an even sample of the others.`);
  }
}

async function setUpFootage() {
  setUpViewer();
  noteThinning();
  await unpackTracks().catch((error) => addNote(`This browser cannot unpack the tracks: ${error.message}`));
  setUpTimeline();
  setUpMarks();
  setUpPicks();
  setUpTrackTable();
  await setUpPlayer();
}

fillText();
setUpView();
draw();
addEventListener("resize", draw);
/** Settles when the first frame is on show. */
const ready = setUpFootage();
