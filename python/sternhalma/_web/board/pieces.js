// The marbles, and how they hop.

import { motionAllowed, svg } from "./elements.js";
import { marble } from "./sprites.js";

const HOP_MS = 270;
const FRAMES_PER_HOP = 10;

const transform = ({ x, y }, scale = 1) => `translate(${x}px, ${y}px) scale(${scale})`;

/** Keyframes along a hop's curve. The marble eases off each hole and grows as it rises. */
function flight({ from, control, to, jump }) {
  return Array.from({ length: FRAMES_PER_HOP + 1 }, (_, frame) => {
    const t = frame / FRAMES_PER_HOP;
    const along = (axis) =>
      (1 - t) ** 2 * from[axis] + 2 * t * (1 - t) * control[axis] + t ** 2 * to[axis];
    const rise = 4 * t * (1 - t) * (jump ? 0.35 : 0.1);
    return { transform: transform({ x: along("x"), y: along("y") }, 1 + rise) };
  });
}

export class Pieces {
  layer = svg("g");
  #geometry;
  #byHole = new Map();

  constructor(geometry) {
    this.#geometry = geometry;
  }

  colorAt(hole) {
    return this.#byHole.get(hole)?.dataset.color;
  }

  /** Replaces every marble by `{color: [hole, ...]}`. */
  place(pieces) {
    this.#byHole.clear();
    for (const [color, holes] of Object.entries(pieces)) {
      for (const hole of holes) {
        const shadow = svg("circle", { class: "marble-shadow", cx: 1.2, cy: 3, r: 18.5 });
        const body = svg("g", { class: "upright" }, shadow, marble(color));
        this.#put(svg("g", { class: "piece", "data-color": color }, body), hole);
      }
    }
    this.layer.replaceChildren(...this.#byHole.values());
  }

  /** Raises the marble on `hole`, and no other. */
  lift(hole) {
    for (const [name, piece] of this.#byHole) piece.classList.toggle("lifted", name === hole);
  }

  /** Moves a marble along `path` at once, and returns it. */
  shift(path) {
    const piece = this.#byHole.get(path[0]);
    if (!piece) return null;
    this.#byHole.delete(path[0]);
    this.#put(piece, path.at(-1));
    return piece;
  }

  /** Moves a marble along `path` hop by hop, or back along it. A lower `pace` is quicker. */
  async travel(path, { pace = 1, backwards = false } = {}) {
    const piece = this.shift(backwards ? path.toReversed() : path);
    if (!piece || !motionAllowed()) return;
    this.layer.append(piece);
    const hops = this.#geometry.hops(path);
    // A long chain speeds up, so that no move takes more than about two seconds.
    const duration = HOP_MS * pace * Math.min(1, 8 / hops.length);
    const direction = backwards ? "reverse" : "normal";
    for (const hop of backwards ? hops.toReversed() : hops) {
      if (!piece.isConnected || document.hidden) return;
      await piece.animate(flight(hop), { duration, direction, easing: "ease-in-out" }).finished;
    }
  }

  /** Sends a wave through the winner's marbles. */
  celebrate(color) {
    if (!motionAllowed()) return;
    const winners = [...this.#byHole.values()].filter(({ dataset }) => dataset.color === color);
    winners.forEach((piece, index) => {
      const winner = piece.querySelector(".marble");
      const bounce = { transform: ["none", "translateY(-12px) scale(1.2)", "none", "none"] };
      winner.animate(bounce, { duration: 900, delay: index * 70, iterations: 3, easing: "ease" });
    });
  }

  #put(piece, hole) {
    piece.dataset.at = hole;
    piece.style.transform = transform(this.#geometry.at(hole));
    this.#byHole.set(hole, piece);
  }
}
