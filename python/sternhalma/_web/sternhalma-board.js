// The <sternhalma-board> element. sternhalma-board.d.ts describes what it offers.

import { Drawing } from "./board/drawing.js";
import { html } from "./board/elements.js";
import { Geometry } from "./board/geometry.js";
import { listenToKeyboard, listenToPointer } from "./board/input.js";
import { Picker } from "./board/picker.js";
import { Playback } from "./board/playback.js";
import { palette, style } from "./board/style.js";
import { moveName, Values } from "./board/values.js";
import { complete, mismatch, missingHole } from "./board/views.js";

const ATTRIBUTES = ["coordinates", "disabled", "unhurried", "facing", "rotation"];
const PROPERTIES = ["geometry", "view", "holeValues", "moveValues", "marked", ...ATTRIBUTES];
const EMPTY = { pieces: {} };

function throwIf(message) {
  if (message) throw new RangeError(message);
}

export class SternhalmaBoard extends HTMLElement {
  static observedAttributes = ATTRIBUTES;

  #drawing = new Drawing();
  #caption = html("div", { part: "caption", "aria-hidden": true });
  #pass = html("button", { part: "pass", type: "button", hidden: "" }, "Pass");
  #picker = new Picker(this.#drawing, {
    onMove: (path) => this.#choose(path),
    onPick: () => this.#fire("pick", { hole: this.picked }),
    onDraw: (preview) => this.#annotate(preview),
  });
  #playback = null;
  #geometry = null;
  #view = null;
  /** The view with every field filled in, once there is a geometry to show it on. */
  #fullView = null;
  /** The move that was last chosen, whose route stays on show while the board is disabled. */
  #chosen = null;
  #marked = null;
  #holeValues = new Values();
  #moveValues = new Values();

  constructor() {
    super();
    Object.assign(this.attachInternals(), { role: "group", ariaLabel: "Board" });
    const shadow = this.attachShadow({ mode: "open" });
    shadow.adoptedStyleSheets = [palette, style];
    shadow.append(this.#drawing.root, this.#caption, this.#pass);
    listenToPointer(this.#drawing, this.#picker);
    listenToKeyboard(this.#drawing, this.#picker);
    this.#pass.addEventListener("click", () => this.#choose([]));
    this.#drawing.root.addEventListener("pointerover", ({ target }) => {
      const { hole } = target.dataset;
      if (this.holeValues && !this.picked) this.#describe(null, hole);
    });
  }

  /** Properties that a page set before this module loaded would otherwise hide the accessors. */
  connectedCallback() {
    const names = PROPERTIES.filter((name) => Object.hasOwn(this, name));
    const early = Object.fromEntries(names.map((name) => [name, this[name]]));
    for (const name of names) delete this[name];
    Object.assign(this, early);
  }

  attributeChangedCallback(name, old, value) {
    if (!this.#fullView || old === value) return;
    if (name === "coordinates") this.#drawing.showCoordinates(this.coordinates);
    else if (name === "disabled") this.#offer();
    else this.#face();
  }

  get geometry() {
    return this.#geometry;
  }

  set geometry(geometry) {
    if (!Array.isArray(geometry?.holes) || !geometry.colors) {
      throw new TypeError("a geometry is an object with holes and colors");
    }
    if (JSON.stringify(geometry) === JSON.stringify(this.#geometry)) return;
    const scaled = new Geometry(geometry);
    this.#drawing.reshape(scaled);
    this.#drawing.showCoordinates(this.coordinates);
    this.#geometry = geometry;
    this.#fullView = null;
    this.marked = null;
    this.view = this.#view && !mismatch(this.#view, scaled) ? this.#view : null;
    this.#tintHoles();
  }

  get view() {
    return this.#view;
  }

  set view(view) {
    this.show(view);
  }

  show(given, { animate = true } = {}) {
    if (given && !given.pieces) throw new TypeError("a view is an object with pieces");
    if (given && this.#geometry) throwIf(mismatch(given, this.#drawing.geometry));
    this.#view = given ?? null;
    if (!this.#geometry) return Promise.resolve();
    const { view, follows } = complete(given ?? EMPTY, given && this.#fullView);
    this.#fullView = view;
    if (follows) {
      this.#playback.seek(view.history, { leap: !animate, unhurried: this.unhurried });
    } else {
      this.#playback?.stop();
      this.#playback = new Playback(this.#drawing, view, () => this.#step());
    }
    if (!follows || this.moving || !view.legal_moves.length) this.#chosen = null;
    this.#face();
    this.#offer();
    return this.#playback.settled;
  }

  get coordinates() {
    return this.hasAttribute("coordinates");
  }

  set coordinates(value) {
    this.toggleAttribute("coordinates", Boolean(value));
  }

  get disabled() {
    return this.hasAttribute("disabled");
  }

  set disabled(value) {
    this.toggleAttribute("disabled", Boolean(value));
  }

  get unhurried() {
    return this.hasAttribute("unhurried");
  }

  set unhurried(value) {
    this.toggleAttribute("unhurried", Boolean(value));
  }

  get facing() {
    return this.getAttribute("facing");
  }

  set facing(color) {
    if (color) this.setAttribute("facing", color);
    else this.removeAttribute("facing");
  }

  get rotation() {
    return Number.parseInt(this.getAttribute("rotation"), 10) || 0;
  }

  set rotation(sixths) {
    this.setAttribute("rotation", String(sixths));
  }

  get holeValues() {
    return this.#holeValues.numbers;
  }

  set holeValues(numbers) {
    this.#holeValues = new Values(numbers);
    if (this.#fullView) this.#tintHoles();
  }

  get moveValues() {
    return this.#moveValues.numbers;
  }

  set moveValues(numbers) {
    this.#moveValues = new Values(numbers);
    if (this.#fullView) this.#offer();
  }

  get marked() {
    return this.#marked;
  }

  set marked(path) {
    if (!this.#geometry) return;
    throwIf(missingHole(path ?? [], this.#drawing.geometry));
    this.#marked = path ?? null;
    this.#drawing.showMarked(path && { color: "", path });
  }

  get shown() {
    return [...(this.#playback?.shown ?? [])];
  }

  get moving() {
    return this.#playback?.moving ?? false;
  }

  get picked() {
    return this.#picker.picked;
  }

  get suggestion() {
    return this.#picker.suggested;
  }

  colorAt(hole) {
    return this.#drawing.pieces?.colorAt(hole) ?? null;
  }

  suggest(path) {
    if (!this.#fullView) return;
    throwIf(missingHole(path ?? [], this.#drawing.geometry));
    if (this.#picker.movable.includes(path?.[0])) this.#picker.suggest([...path]);
    else this.#picker.pick(null);
  }

  celebrate(color) {
    this.#drawing.pieces?.celebrate(color);
  }

  focus() {
    const hole = this.suggestion?.at(-1) ?? this.picked ?? this.#picker.movable[0];
    if (hole) this.#picker.focus(hole);
    else this.#pass.focus();
  }

  #fire(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail, bubbles: true }));
  }

  #choose(path) {
    const color = this.#fullView.turn;
    this.#picker.pick(null);
    this.#chosen = { color, path };
    this.#fire("move", { color, move: moveName(path), path: [...path] });
    if (!this.disabled) this.#chosen = null;
  }

  #step() {
    this.#offer();
    this.#fire("step");
  }

  #face() {
    const { colors } = this.#drawing.geometry;
    const [first = colors[0]] = Object.keys(this.#fullView.pieces);
    this.#drawing.face(colors.includes(this.facing) ? this.facing : first, this.rotation);
  }

  #offer() {
    const { turn, legal_moves: moves } = this.#fullView;
    const offered = this.disabled || this.moving ? [] : moves;
    if (offered.length) this.#chosen = null;
    this.#pass.hidden = !offered.some(({ path }) => !path.length);
    this.#drawing.root.setAttribute("aria-busy", this.moving);
    this.#picker.offer(turn, offered);
  }

  #tintHoles() {
    const isHole = ({ path }) => path.length === 1 && this.#drawing.spots.has(path[0]);
    this.#drawing.showHoleValues(this.#holeValues.entries.filter(isHole));
  }

  /** Draws the moves' values and the caption. With a marble picked, only its moves are drawn. */
  #annotate(preview) {
    const { aimed, picked } = this.#picker;
    const moves = this.moving ? [] : this.#fullView.legal_moves;
    const own = moves.filter(({ path }) => !picked || path[0] === picked);
    this.#drawing.showMoveValues(this.#moveValues.along(own));
    if (this.#chosen) this.#drawing.showPreview(this.#chosen);
    this.#describe(preview, aimed ?? picked);
  }

  #describe(path, hole) {
    const text = path ? this.#moveValues.label(path) : hole && this.#holeValues.label([hole]);
    this.#caption.textContent = text ?? "";
  }
}

// A page may load this module twice, as a notebook does for each of its boards.
if (!customElements.get("sternhalma-board")) {
  customElements.define("sternhalma-board", SternhalmaBoard);
}
