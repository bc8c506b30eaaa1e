// Small helpers for the page's elements.

import { html, sleep, svg } from "../board/elements.js";
import { marble } from "../board/sprites.js";
import { colorsText } from "./words.js";

export { html, sleep, svg };

export const byId = (id) => document.getElementById(id);

/** Writes only a change, so that a screen reader does not repeat itself. */
export function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

/** Unlike `disabled`, this lets a button keep the keyboard focus. */
export function setEnabled(id, enabled) {
  byId(id).setAttribute("aria-disabled", !enabled);
}

/** `on` adds a listener until `signal` aborts, and `press` one for clicks on an enabled button. */
export function listenUntil(signal) {
  const on = (id, type, listener) => byId(id).addEventListener(type, listener, { signal });
  const press = (id, action) =>
    on(id, "click", () => byId(id).getAttribute("aria-disabled") !== "true" && action());
  return { on, press };
}

/** A marble to stand beside text. */
export function chip(color) {
  const attributes = { class: "chip", viewBox: "-17 -17 34 34", "aria-hidden": true };
  return svg("svg", attributes, marble(color));
}

/** The marbles of a team, which overlap. */
export const chips = (colors) => html("span", { class: "chips" }, ...colors.map(chip));

/** Who plays against whom, in marbles. */
export function teamLine(teams = []) {
  return teams.flatMap((team, index) => {
    const label = { role: "img", "aria-label": colorsText(team), title: colorsText(team) };
    return [...(index ? ["against"] : []), html("span", label, chips(team))];
  });
}

let toastTimer;

export function toast(text) {
  byId("toast").textContent = text;
  byId("toast").hidden = !text;
  clearTimeout(toastTimer);
  if (text) toastTimer = setTimeout(() => toast(""), 6000);
}
