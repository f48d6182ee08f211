// Reads what held_tracks.cpp packed. An "index" counts the frames that the page holds, from 0.

/** Each has `runs`: stretches of consecutive indices, with their x and y in `pixels`. `point` is in its `segment`. */
const tracks = [];

function fromBase64(text) {
  const letters = atob(text), bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; ++i) bytes[i] = letters.charCodeAt(i);
  return bytes;
}

function integerReader(bytes) {
  let at = 0;
  const count = () => {
    let value = 0, weight = 1;
    for (; bytes[at] >= 128; weight *= 128) value += (bytes[at++] - 128) * weight;
    return value + bytes[at++] * weight;
  };
  const signed = () => {
    const value = count();
    return value % 2 ? -(value + 1) / 2 : value / 2;
  };
  // An id may have more digits than a number holds.
  const big = () => (bytes[at] >= 128 ? BigInt(bytes[at++] - 128) + 128n * big() : BigInt(bytes[at++]));
  return { count, signed, big };
}

function readFacts({ count, signed, big }) {
  let id = 0n, first = 0;
  const all = Array.from({ length: data.tracks.count }, () => ({ id: (id += big()) }));
  const unlessZero = (value) => (value === 0 ? null : value - 1);
  for (const track of all) track.first = first += signed();
  for (const track of all) track.last = track.first + count();
  for (const track of all) track.observations = count();
  for (const track of all) {
    const hundredths = unlessZero(count());
    track.error = hundredths === null ? null : hundredths / 100;
  }
  for (const track of all) track.role = data.tracks.roles[count() - 1] ?? null;
  for (const track of all) track.segment = unlessZero(count());
  for (const track of all) track.point = track.segment === null ? null : [0, 1, 2].map(() => signed() / 1e6);
  return all;
}

function readPositions(all, { count, signed }) {
  let start = 0, used = 0;
  for (const track of all) track.runs = Array.from({ length: count() }, () => ({}));
  const runs = all.flatMap((track) => track.runs);
  for (const run of runs) run.start = start += signed();
  for (const run of runs) run.length = count();
  const shake = Array.from({ length: 2 * data.footage.frames.length }, signed);
  const store = new Float32Array(runs.reduce((sum, run) => sum + 2 * run.length, 0)), { steps } = data.tracks;
  for (const run of runs) {
    const pixels = (run.pixels = store.subarray(used, (used += 2 * run.length)));
    for (let i = 0; i < Math.min(4, pixels.length); ++i) pixels[i] = (pixels[i - 2] ?? 0) + signed() / steps;
  }
  for (const { start, pixels } of runs) {
    for (let i = 4; i < pixels.length; ++i) {
      pixels[i] = 2 * pixels[i - 2] - pixels[i - 4] + (signed() + shake[2 * start + i]) / steps;
    }
  }
}

async function unpackTracks() {
  const stream = new Blob([fromBase64(data.tracks.packed)]).stream().pipeThrough(new DecompressionStream("deflate"));
  const reader = integerReader(new Uint8Array(await new Response(stream).arrayBuffer()));
  const all = readFacts(reader);
  readPositions(all, reader);
  for (const track of all) tracks.push(track);
}

/** Where a track is at an index, or null. */
function pixelOf(track, index) {
  for (const { start, length, pixels } of track.runs) {
    if (index >= start && index < start + length) return [pixels[2 * (index - start)], pixels[2 * (index - start) + 1]];
  }
  return null;
}
