// The keyboard on the board. Arrows follow the screen, whichever way the board faces.

const ROW_TOLERANCE_PX = 4;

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

export function listenToKeyboard(drawing, picker) {
  const on = (type, listener) => drawing.root.addEventListener(type, listener);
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
