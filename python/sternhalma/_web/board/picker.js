// Choosing a move: a piece, then one of its destinations. It knows only the moves on offer.

import { update } from "./elements.js";

export class Picker {
  color = null;
  /** The hole of the picked piece. */
  picked = null;
  /** The hole under the pointer or the focus. */
  aimed = null;
  /** The path of a hint. */
  suggested = null;
  #drawing;
  #paths = [];
  #tabStop = null;
  #onMove;
  #onPick;
  #onDraw;

  constructor(drawing, { onMove, onPick, onDraw }) {
    this.#drawing = drawing;
    this.#onMove = onMove;
    this.#onPick = onPick;
    this.#onDraw = onDraw;
  }

  /** Offers a view's `legal_moves`, or with none, only labels the holes. */
  offer(color, moves = []) {
    const paths = moves.map(({ path }) => path).filter((path) => path.length);
    const wasPicked = this.picked;
    if (color !== this.color || paths.join(" ") !== this.#paths.join(" ")) {
      this.picked = null;
      this.aimed = null;
      this.suggested = null;
    }
    this.color = color;
    this.#paths = paths;
    this.#draw();
    if (this.picked !== wasPicked) this.#onPick();
  }

  get movable() {
    return [...new Set(this.#paths.map(([origin]) => origin))];
  }

  /** The picked piece's paths, by destination. */
  get routes() {
    const paths = this.#paths.filter(([origin]) => origin === this.picked);
    return new Map(paths.map((path) => [path.at(-1), path]));
  }

  pick(hole, suggested = null) {
    if (hole === this.picked && suggested === this.suggested) return;
    this.picked = hole;
    this.suggested = suggested;
    this.#draw();
    this.#onPick();
  }

  aim(hole) {
    if (hole === this.aimed) return;
    this.aimed = hole;
    this.#draw();
  }

  /** Picks the hint's piece and shows its route. */
  suggest(path) {
    this.aimed = null;
    this.pick(path[0], path);
  }

  /** Plays to a destination, picks a piece, or else puts the picked one back. */
  choose(hole) {
    const path = this.routes.get(hole);
    if (path) this.#onMove(path);
    else this.pick(hole !== this.picked && this.movable.includes(hole) ? hole : null);
  }

  focus(hole) {
    this.#tabStop = hole;
    this.#draw();
    this.#drawing.spots.get(hole).focus({ preventScroll: true });
  }

  #draw() {
    const drawing = this.#drawing;
    const { routes, movable, color } = this;
    const preview = routes.get(this.aimed) ?? this.suggested;
    const aimed = this.aimed ?? preview?.at(-1);
    const stops = [this.#tabStop, preview?.at(-1), this.picked, ...movable];
    const tabStop = stops.find((hole) => routes.has(hole) || movable.includes(hole));
    for (const [hole, spot] of drawing.spots) {
      const role = routes.has(hole) ? "destination" : movable.includes(hole) ? "movable" : null;
      const classes = ["spot", role, role && color, role && hole === aimed && "aimed"];
      const route = routes.has(hole) ? `, move here by ${routes.get(hole).join(" ")}` : "";
      // The focused hole stays focusable, so the keyboard keeps its place between turns.
      const focusable = role || spot === spot.getRootNode().activeElement;
      update(spot, {
        class: classes.filter(Boolean).join(" "),
        role: focusable ? "button" : "img",
        tabindex: hole === tabStop ? "0" : focusable ? "-1" : null,
        "aria-label": `${hole}, ${drawing.pieces.colorAt(hole) ?? "empty"}${route}`,
        "aria-pressed": role === "movable" ? String(hole === this.picked) : null,
      });
    }
    drawing.pieces.lift(this.picked);
    drawing.showBranches(color, preview ? [] : [...routes.values()]);
    drawing.showPreview(preview && { color, path: preview });
    this.#onDraw(preview);
  }
}
