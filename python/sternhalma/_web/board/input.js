// Mouse, pen, touch and keyboard on the board.

import { svg } from "./elements.js";
import { SPACING } from "./geometry.js";
import { marble } from "./sprites.js";

// In hole spacings. Holes are smaller than a fingertip on a phone, so a near miss counts.
const REACH = 0.68;
const DRAG_FROM = 0.5;
const ROW_TOLERANCE_PX = 4;

/** The user taps a piece and then a hole, or drags the piece there. */
export function listenToPointer(drawing, picker) {
  const { root } = drawing;
  const on = (type, listener) => root.addEventListener(type, listener, { passive: false });
  const pixels = (spacings) => spacings * SPACING * root.getScreenCTM().a;
  let press = null;
  let ghost = null;
  let clickHandled = false;

  function holeNear({ clientX, clientY }) {
    let [nearest, least] = [null, pixels(REACH)];
    for (const hole of [...picker.movable, ...picker.routes.keys()]) {
      const { x, y } = drawing.onScreen(hole);
      const distance = Math.hypot(x - clientX, y - clientY);
      if (distance < least) [nearest, least] = [hole, distance];
    }
    return nearest;
  }

  function drag({ clientX, clientY }) {
    if (!ghost && Math.hypot(clientX - press.x, clientY - press.y) < pixels(DRAG_FROM)) return;
    ghost ??= root.appendChild(svg("g", { class: "ghost" }, marble(picker.color)));
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(root.getScreenCTM().inverse());
    ghost.setAttribute("transform", `translate(${x} ${y}) scale(1.15)`);
  }

  function release() {
    ghost?.remove();
    ghost = null;
    press = null;
    picker.aim(null);
  }

  on("pointerdown", (event) => {
    if (event.button !== 0 || !event.isPrimary) return;
    const hole = holeNear(event);
    const onPiece = picker.movable.includes(hole);
    press = { hole, onPiece, again: hole === picker.picked, x: event.clientX, y: event.clientY };
    clickHandled = true;
    if (onPiece && !press.again) picker.pick(hole);
    picker.aim(hole);
    if (hole) root.setPointerCapture(event.pointerId);
  });

  on("pointermove", (event) => {
    if (!event.isPrimary) return;
    if (press?.onPiece && picker.picked) drag(event);
    picker.aim(holeNear(event));
  });

  on("pointerup", (event) => {
    if (!press || !event.isPrimary) return;
    const hole = holeNear(event);
    const [{ onPiece, again, hole: pressed }, dragged] = [press, Boolean(ghost)];
    release();
    if (picker.routes.has(hole) && (dragged || !onPiece)) picker.choose(hole);
    else if (!dragged && (again || !pressed)) picker.pick(null);
  });

  on("pointercancel", release);
  on("pointerleave", release);

  // A touch that starts on something to play is not a scroll. Anywhere else it is.
  on("touchstart", (event) => press?.hole && event.cancelable && event.preventDefault());
  // A click must not move the keyboard's focus ring onto a hole.
  on("mousedown", (event) => event.preventDefault());

  // Screen readers and voice control can click without a pointer.
  on("click", ({ target }) => {
    if (!clickHandled && target.dataset.hole) picker.choose(target.dataset.hole);
    clickHandled = false;
  });
}

const rowsApart = (a, b) => (Math.abs(a.y - b.y) < ROW_TOLERANCE_PX ? 0 : a.y - b.y);

const readingOrder = (a, b) => rowsApart(a, b) || a.x - b.x;

/** Left and right go through every choice in reading order; up and down take the nearest. */
function neighbour(key, from, choices) {
  const distance = ({ x, y }) => Math.hypot(x - from.x, y - from.y);
  const ordered = choices.filter(({ hole }) => hole !== from.hole).sort(readingOrder);
  const nearest = ordered.toSorted((a, b) => distance(a) - distance(b));
  switch (key) {
    case "ArrowRight":
      return ordered.find((choice) => readingOrder(choice, from) > 0) ?? ordered[0];
    case "ArrowLeft":
      return ordered.findLast((choice) => readingOrder(choice, from) < 0) ?? ordered.at(-1);
    case "ArrowUp":
      return nearest.find((choice) => rowsApart(choice, from) < 0);
    default:
      return nearest.find((choice) => rowsApart(choice, from) > 0);
  }
}

/** Arrows follow the screen, whichever way the board faces. */
export function listenToKeyboard(drawing, picker) {
  // Chromium makes a Tab stop of an SVG element that listens for the focus.
  const on = (type, listener) => drawing.root.getRootNode().addEventListener(type, listener);
  const locate = (hole) => ({ hole, ...drawing.onScreen(hole) });

  on("keydown", (event) => {
    const { key, target } = event;
    const { hole } = target.dataset;
    if (!hole || event.altKey || event.ctrlKey || event.metaKey) return;
    if (key.startsWith("Arrow")) {
      const choices = picker.picked ? [...picker.routes.keys()] : picker.movable;
      const next = neighbour(key, locate(hole), choices.map(locate));
      if (next) picker.focus(next.hole);
    } else if (key === "Enter" || key === " ") {
      if (!event.repeat) picker.choose(hole);
    } else if (key === "Escape" && picker.picked) {
      picker.focus(picker.picked);
      picker.pick(null);
    } else {
      return;
    }
    event.preventDefault();
  });

  on("focusin", ({ target }) => picker.aim(target.dataset.hole ?? null));
  on("focusout", () => picker.aim(null));
}
