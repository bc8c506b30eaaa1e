// The board in a notebook. It shows the state that Python sends, and asks Python for every change.

import { html } from "../board/elements.js";
import "../sternhalma-board.js";

export function render({ model, el }) {
  const state = () => model.get("_state");
  const ask = (action, value = null) => {
    sliding = false;
    model.send({ action, value, game: state().game });
  };
  const button = (text, label, action) => {
    const made = html("button", { type: "button", "aria-label": label, title: label }, text);
    made.addEventListener("click", () => made.ariaDisabled !== "true" && action());
    return made;
  };
  const step = (plies) => () => ask("show", state().ply + plies);
  /** Whether Play is on. The next computer move is requested when the last has been animated. */
  let running = false;
  let asked = null;
  let sliding = false;

  const board = html("sternhalma-board");
  const status = html("p", { role: "status" });
  const error = html("p", { role: "alert" });
  const slider = html("input", { type: "range", min: 0, "aria-label": "Place in the game" });
  const back = button("‹", "Previous move", step(-1));
  const next = button("›", "Next move", step(1));
  const undo = button("Undo", "Undo", () => ask("undo"));
  const rotate = button("Rotate", "Rotate", () => {
    board.rotation += 1;
  });
  const run = html("button", { type: "button" });

  function drive() {
    const { awaits_computer: awaits, frame } = state();
    running &&= awaits;
    run.hidden = !awaits;
    run.textContent = running ? "Pause" : "Play";
    if (running && !board.moving && asked !== frame) {
      asked = frame;
      ask("advance");
    }
  }

  function draw() {
    const now = state();
    board.geometry = model.get("_geometry");
    Object.assign(board, { facing: now.facing, coordinates: now.coordinates });
    // The board keeps up with the slider by leaping.
    board.show(now.view, { animate: !sliding });
    Object.assign(board, { holeValues: now.holes, moveValues: now.moves, disabled: !now.can_move });
    slider.max = now.plies;
    // A late answer must not pull the slider back during a drag.
    if (!slider.matches(":active")) slider.value = now.ply;
    status.textContent = now.status;
    error.textContent = now.error;
    back.ariaDisabled = now.ply === 0;
    next.ariaDisabled = now.ply === now.plies;
    undo.ariaDisabled = !now.can_undo;
    if (now.error) running = false;
    drive();
  }

  board.addEventListener("move", ({ detail }) => {
    board.disabled = true;
    ask("play", detail.path);
  });
  board.addEventListener("step", drive);
  slider.addEventListener("input", () => {
    ask("show", slider.valueAsNumber);
    sliding = true;
  });
  run.addEventListener("click", () => {
    running = !running;
    drive();
  });
  // Without the attribute, JupyterLab takes the arrow keys and Enter for its own shortcuts.
  const attributes = { class: "sternhalma-widget", "data-lm-suppress-shortcuts": true };
  const controls = html("div", {}, back, slider, next, undo, rotate, run);
  el.append(html("div", attributes, board, status, controls, error));
  model.on("change:_state", draw);
  draw();
  return () => {
    running = false;
    model.off("change:_state", draw);
  };
}
