// Playing, stepping and seeking. `viewer.index` changes only together with the picture, so the marks are always its own.

const shownFrames = data.footage.frames.map(([frame, time, count, segment, motion, error, numbers]) =>
  ({ frame, time, count, segment, motion, error, numbers }));
const lastIndex = shownFrames.length - 1;
const shownFrame = () => shownFrames[viewer.index];
const withinClip = (index) => Math.max(0, Math.min(lastIndex, index));

/** `wanted` is the index to show. Without a video, `timer` plays the tracks. */
const player = { video: null, wanted: 0, isPlaying: false, timer: 0 };

const addNote = (text) => append(byId("notes"), "span", `${text} `);

/** The first index at or after a frame's number. It may be one past the last. */
function indexFrom(frame) {
  const index = shownFrames.findIndex((shown) => shown.frame >= frame);
  return index < 0 ? shownFrames.length : index;
}

function nearestIndex(frame) {
  const after = withinClip(indexFrom(frame)), before = withinClip(after - 1);
  return frame - shownFrames[before].frame < shownFrames[after].frame - frame ? before : after;
}

function arriveAt(index) {
  viewer.index = withinClip(index);
  if (player.isPlaying) player.wanted = viewer.index;
  redraw();
}

/** Copies the video's picture, which the browser says is that of `seconds`. */
function takePicture(seconds) {
  const { video } = player, { rate } = data.footage.video;
  if (!video || video.readyState < video.HAVE_CURRENT_DATA) return;
  // The video runs on another thread, and may have moved on. A VideoFrame holds a picture together with its time,
  // if the browser stamps it with the time at which that picture starts.
  const held = window.VideoFrame ? new VideoFrame(video) : null, stamp = (held?.timestamp / 1e6) * rate;
  const isStamped = stamp > 0.5 && Math.abs(stamp - Math.round(stamp)) < 0.1;
  viewer.image.getContext("2d").drawImage(held ?? video, 0, 0, viewer.image.width, viewer.image.height);
  held?.close();
  arriveAt(Math.floor((isStamped ? stamp : seconds * rate) + 0.25));
}

/** The middle of a picture's time, so that no rounding reaches its neighbour. */
const wantedSeconds = () => (player.wanted + 0.5) / data.footage.video.rate;

/** A new seek would abort the one under way, and scrubbing would show nothing until it stopped. */
function seek() {
  if (!player.video) arriveAt(player.wanted);
  else if (!player.video.seeking) player.video.currentTime = wantedSeconds();
}

function stopPlaying() {
  player.isPlaying = false;
  player.video?.pause();
  clearInterval(player.timer);
  byId("play").textContent = "Play";
}

function showFrame(index) {
  stopPlaying();
  player.wanted = withinClip(index);
  placeCursor();
  seek();
}

function togglePlaying() {
  if (player.isPlaying || lastIndex === 0) return showFrame(viewer.index);
  if (player.wanted === lastIndex) showFrame(0);
  player.isPlaying = true;
  byId("play").textContent = "Pause";
  const { video } = player, { fps } = data.footage;
  if (video?.requestVideoFrameCallback) {
    video.playbackRate = Math.max(1 / 16, Math.min(16, fps / data.footage.video.rate));
    video.play().catch(() => {}); // It is refused if a pause comes first. Faults come as an error event.
    return;
  }
  const began = performance.now(), from = player.wanted;
  player.timer = setInterval(() => {
    player.wanted = withinClip(from + Math.floor(((performance.now() - began) / 1000) * fps));
    if (player.wanted === lastIndex) showFrame(lastIndex);
    else if (player.wanted !== viewer.index) seek();
  }, 15);
}

function openVideo({ mp4, width, height }, onSettled) {
  const video = (player.video = Object.assign(document.createElement("video"), { muted: true, playsInline: true, preload: "auto" }));
  viewer.image = Object.assign(document.createElement("canvas"), { width, height });
  const onPresented = (_, { mediaTime }) => {
    video.requestVideoFrameCallback(onPresented);
    if (!video.seeking) takePicture(mediaTime);
  };
  video.requestVideoFrameCallback?.(onPresented);
  video.onloadedmetadata = () => (video.currentTime = wantedSeconds());
  video.onseeked = () => {
    if (video.seeking) return;
    takePicture(video.currentTime);
    onSettled();
    if (!player.isPlaying && Math.abs(video.currentTime - wantedSeconds()) > 1e-3) seek();
  };
  video.onended = () => void (player.isPlaying && showFrame(lastIndex));
  video.onerror = () => {
    player.video = viewer.image = null;
    addNote("This browser cannot play the video, so the tracks are drawn without it.");
    showFrame(player.wanted);
    onSettled();
  };
  video.src = URL.createObjectURL(new Blob([fromBase64(mp4)], { type: "video/mp4" }));
}

function onKey(event) {
  const { target, key } = event, isInside = target === document.body || target.closest("#footage, #worst");
  if (!isInside || event.ctrlKey || event.altKey || event.metaKey || target.matches("#metres, [type=radio]")) return;
  const leap = event.shiftKey ? 10 : 1;
  const index = { ArrowLeft: player.wanted - leap, ArrowRight: player.wanted + leap, Home: 0, End: lastIndex }[key];
  // Elsewhere Home, End and Space scroll the page or press a button.
  if (!key.startsWith("Arrow") && !target.matches("#picture, #timeline, tr") && !(key === " " && target === document.body)) return;
  if (key === " ") togglePlaying();
  else if (index !== undefined) showFrame(index);
  else return;
  event.preventDefault();
}

async function setUpPlayer() {
  byId("play").onclick = togglePlaying;
  byId("back").onclick = () => showFrame(player.wanted - 1);
  byId("on").onclick = () => showFrame(player.wanted + 1);
  addEventListener("keydown", onKey);
  if (data.footage.video) return new Promise((done) => openVideo(data.footage.video, done));
  addNote("There are no pictures, as the clip could not be read a second time. " +
    "Give lktrack a file instead of a pipe, or add --video to lktrack solve.");
  showFrame(0);
}
