// The board as SVG: the wood, the holes, routes, and the way it faces.

import { svg, update } from "./elements.js";
import { Pieces } from "./pieces.js";
import { sprites } from "./sprites.js";

const RIM = 35;
const SHADOW_DROP = 13;

const polygon = (holes, name) =>
  svg("polygon", { class: name, points: holes.map(({ x, y }) => `${x},${y}`).join(" ") });

const circle = ({ x, y }, r, name) => svg("circle", { class: name, cx: x, cy: y, r });

const placed = ({ x, y }, ...children) =>
  svg("g", { transform: `translate(${x} ${y})` }, ...children);

const sign = (share) => (share < 0 ? "negative" : "positive");

export class Drawing {
  root = svg("svg", { role: "none" });
  /** By hole name, the circles that take the focus and show destinations. */
  spots = new Map();
  #camps = svg("g");
  #goals = svg("g");
  #holeValues = svg("g");
  #moveValues = svg("g");
  #trail = svg("g", { class: "trail" });
  #branches = svg("g");
  #preview = svg("g", { class: "preview" });
  #marked = svg("g", { class: "better" });
  #names = svg("g", { class: "coordinates" });
  #sixths = 0;

  /** Draws an empty board of this geometry. */
  reshape(geometry) {
    const { root } = this;
    this.geometry = geometry;
    this.pieces = new Pieces(geometry);
    this.spots.clear();
    // The least frame that holds the board and its shadow, whichever way it faces.
    const [x, y] = [Math.sqrt(3) / 2, 1].map((part) => Math.round(part * geometry.reach) + RIM + 2);
    root.setAttribute("viewBox", `${-x} ${-y} ${2 * x} ${2 * y + SHADOW_DROP}`);
    const spots = [...geometry.holes.values()].map((hole) => {
      this.spots.set(hole.name, svg("circle", { class: "spot", r: 19, "data-hole": hole.name }));
      return placed(hole, this.spots.get(hole.name));
    });
    const [under, over] = [
      [this.#goals, this.#trail, this.#branches],
      [this.#moveValues, this.#marked, this.#preview, this.#names],
    ];
    const layers = [...under, this.pieces.layer, ...over];
    const picture = svg("g", { "aria-hidden": true }, ...this.#surface(), ...layers);
    const underside = (name, y, margin) =>
      placed({ x: 0, y }, svg("path", { class: `${name} turning`, d: geometry.outline(margin) }));
    root.replaceChildren(
      sprites(),
      underside("slab-shadow", SHADOW_DROP, RIM + 2),
      underside("slab-edge", 8, RIM),
      svg("g", { class: "turning" }, picture, ...spots),
    );
  }

  #surface() {
    const { geometry } = this;
    return [
      svg("path", { class: "slab", d: geometry.outline(RIM) }),
      svg("path", { class: "grain", d: geometry.outline(RIM) }),
      ...["inlay-edge", "inlay"].flatMap((name) =>
        geometry.fields.map((tips) => polygon(tips, name)),
      ),
      this.#camps,
      this.#holeValues,
      svg("path", { class: "lattice", d: geometry.lattice() }),
      ...[...geometry.holes.values()].map((hole) => circle(hole, 8.5, "hollow")),
    ];
  }

  /** Lays out `{color: [hole, ...]}`, and engraves each colour's mark in its target. */
  setUp(pieces) {
    const { geometry } = this;
    const goals = Object.keys(pieces).flatMap((color) =>
      geometry.corners[color].target.map((name) =>
        placed(geometry.at(name), svg("use", { class: "goal upright", href: `#mark-${color}` })),
      ),
    );
    this.#goals.replaceChildren(...goals);
    const camps = geometry.colors.map((home) => {
      // A camp takes the colour that starts there, or else the one that heads there.
      const user = [home, geometry.opposite(home)].find((color) => color in pieces);
      const shape = user ? geometry.camp(home) : geometry.corner(home);
      return polygon(shape, `corner ${user ?? "unused"}`);
    });
    this.#camps.replaceChildren(...camps);
    this.pieces.place(pieces);
  }

  /** Turns the short way round until the colour's home is `extra` sixths past the bottom. */
  face(color, extra = 0) {
    const ahead = this.geometry.sixthsToFace(color) + extra - this.#sixths;
    this.#sixths += ahead - 6 * Math.floor((ahead + 2) / 6);
    this.root.style.setProperty("--turn", `${this.#sixths * 60}deg`);
    // The first orientation is taken at once; only later turns are animated.
    requestAnimationFrame(() => requestAnimationFrame(() => this.root.classList.add("settled")));
  }

  /** The centre of a hole in the window's pixels. */
  onScreen(hole) {
    const { x, y, width, height } = this.spots.get(hole).getBoundingClientRect();
    return { x: x + width / 2, y: y + height / 2 };
  }

  /** Marks the last move, a `{color, path}`. */
  showTrail(ply) {
    this.#trail.replaceChildren(...this.#route(ply, 0, true));
  }

  /** Marks the route that a move would take. */
  showPreview(move) {
    this.#preview.replaceChildren(...this.#route(move, 1, false));
  }

  /** Marks a move with a dark line, such as one that would have been better than the last. */
  showMarked(move) {
    this.#marked.replaceChildren(...this.#route(move, 0, true));
  }

  /** Tints holes, each a `{path, share}` with a path of one hole and a share from -1 to 1. */
  showHoleValues(values) {
    const tint = ({ path: [name], share }) => {
      const disc = circle(this.geometry.at(name), 20, `hole-value ${sign(share)}`);
      update(disc, { opacity: 0.85 * Math.abs(share), "data-at": name });
      return disc;
    };
    this.#holeValues.replaceChildren(...values.map(tint));
  }

  /** Draws moves, each a `{path, share}`. A greater share is bolder, and lies on top. */
  showMoveValues(values) {
    const line = ({ path, share }) => {
      const size = Math.abs(share);
      const kind = { class: `move-value ${sign(share)}`, "data-path": path.join("-") };
      return svg(
        "g",
        { ...kind, opacity: 0.12 + 0.8 * size },
        svg("path", { d: this.geometry.curve(path), "stroke-width": 1.5 + 5 * size }),
        circle(this.geometry.at(path.at(-1)), 3 + 7 * size, "end"),
      );
    };
    const rising = values.toSorted((a, b) => Math.abs(a.share) - Math.abs(b.share));
    this.#moveValues.replaceChildren(...rising.filter(({ share }) => share).map(line));
  }

  /** Writes each hole's name on it, or takes the names away. */
  showCoordinates(visible) {
    const label = (hole) =>
      placed(hole, svg("g", { class: "upright" }, svg("text", { y: 19 }, hole.name)));
    this.#names.replaceChildren(...(visible ? [...this.geometry.holes.values()].map(label) : []));
  }

  /** Sketches every route of the picked piece, since a finger cannot hover. */
  showBranches(color, paths) {
    const d = paths.map((path) => this.geometry.curve(path)).join("");
    this.#branches.replaceChildren(svg("path", { class: `route branches ${color}`, d }));
  }

  #route(move, firstLanding, ringed) {
    if (!move?.path.length) return [];
    const holes = move.path.map((name) => this.geometry.at(name));
    const d = this.geometry.curve(move.path);
    const route = svg(
      "g",
      { class: `route ${move.color}`, "data-path": move.path.join("-") },
      svg("path", { class: "casing", d }),
      svg("path", { class: "line", d }),
      ...holes.slice(firstLanding, -1).map((hole) => circle(hole, 5, "landing")),
    );
    if (ringed) route.append(circle(holes.at(-1), 19.5, "end"));
    return [route];
  }
}
