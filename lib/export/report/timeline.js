// The strip to scrub, and the words on the frame that is shown.

const firstFrame = Math.min(shownFrames[0].frame, data.series[0][0]);
const lastFrame = Math.max(shownFrames[lastIndex].frame, data.series.at(-1)[0]);

/** From 0 to 1 along the timeline, on which each frame has a cell. */
const timelineShare = (frame) => (frame - firstFrame + 0.5) / (lastFrame - firstFrame + 1);

function drawTimeline() {
  const { pen, width, height } = prepare(byId("timeline").firstChild), x = (frame) => width * timelineShare(frame);
  const band = (colour, first, last, top, tall) => {
    pen.fillStyle = theme(colour);
    pen.fillRect(x(first - 0.5), top, Math.max(x(last + 0.5) - x(first - 0.5), 2), tall);
  };
  for (const loss of data.losses) band("--lost", loss.first_frame, loss.last_frame, 0, height);
  pen.globalAlpha = 0.7; // Reasons overlap.
  for (const reason of data.reasons) band("--orange", ...reason.frames, 0, 8);
  pen.globalAlpha = 1;
  if (marks.selected) band("--ink", marks.selected.first, marks.selected.last, height - 4, 4);
  pen.setLineDash([3, 3]);
  for (const { first_frame } of data.segments.slice(1)) stroke(pen, theme("--soft"), [0, height].map((y) => [x(first_frame - 0.5), y]));
  pen.setLineDash([]);
  const largest = Math.max(...data.series.map((row) => row[3])) || 1;
  pen.lineWidth = 1.5;
  stroke(pen, theme("--blue"), data.series.map(([frame, , , error]) =>
    (error === null ? null : [x(frame), height - 6 - ((height - 18) * error) / largest])));
}

function placeCursor() {
  const { frame } = shownFrames[player.wanted];
  byId("cursor").style.left = `${100 * timelineShare(frame)}%`;
  byId("timeline").ariaValueNow = frame;
}

function describeFrame() {
  const { frame, time, count, segment, motion, error, numbers } = shownFrame(), here = byId("here");
  byId("place").textContent = `frame ${frame}, ${time.toFixed(3)} s`;
  here.textContent = `${count} tracks in this frame.`;
  if (numbers) here.append(` Segment ${segment}, ${motion} camera, error ${error.toFixed(2)} px.`);
  for (const loss of data.losses) {
    if (frame >= loss.first_frame && frame <= loss.last_frame) append(here, "div", `Lost: ${loss.reason}.`);
  }
  for (const { frames, message } of data.reasons) {
    if (frame >= frames[0] && frame <= frames[1]) append(here, "div", `In doubt: ${message}.`);
  }
}

function setUpTimeline() {
  const timeline = Object.assign(byId("timeline"), { ariaValueMin: firstFrame, ariaValueMax: lastFrame });
  const scrub = (event) => {
    const { left, width } = timeline.getBoundingClientRect();
    showFrame(nearestIndex(firstFrame - 0.5 + ((event.clientX - left) / width) * (lastFrame - firstFrame + 1)));
  };
  timeline.onpointerdown = (event) => {
    if (event.button !== 0) return;
    timeline.setPointerCapture(event.pointerId);
    scrub(event);
  };
  timeline.onpointermove = (event) => void (timeline.hasPointerCapture(event.pointerId) && scrub(event));
  viewer.listeners.push(placeCursor, describeFrame);
}
