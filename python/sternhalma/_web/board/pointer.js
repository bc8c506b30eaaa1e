// Mouse, pen and touch on the board: tap a piece and then a hole, or drag it there.

import { svg } from "./elements.js";
import { SPACING } from "./geometry.js";
import { marble } from "./sprites.js";

// In hole spacings. Holes are smaller than a fingertip on a phone, so a near miss counts.
const REACH = 0.68;
const DRAG_FROM = 0.5;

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
