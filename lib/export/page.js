"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const theme = (name) => getComputedStyle(document.body).getPropertyValue(name);

function append(parent, tag, text = "") {
  const child = parent.appendChild(document.createElement(tag));
  child.textContent = text;
  return child;
}

/** The element with this id. Its section stays hidden unless there are items for it. */
function reveal(id, items) {
  byId(id).closest("section").hidden = items.length === 0;
  return byId(id);
}

/** Clears a canvas, at the screen's own resolution. */
function prepare(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  return { pen, width, height };
}

/** A line through the points, broken at each null. */
function stroke(pen, colour, points) {
  pen.strokeStyle = colour;
  pen.beginPath();
  points.forEach((point, i) => point && (points[i - 1] ? pen.lineTo(...point) : pen.moveTo(...point)));
  pen.stroke();
}

function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= least);
}

function addFigure(value, label) {
  const figure = append(byId("figures"), "div");
  append(figure, "b", value);
  append(figure, "span", label);
}
