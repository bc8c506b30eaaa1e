// Small helpers for building elements. Text always goes in as text nodes, never as markup.

const SVG = "http://www.w3.org/2000/svg";

export const byId = (id) => document.getElementById(id);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS(SVG, tag), attributes, children);
}

/** Writes only a change, so that a screen reader does not repeat itself. */
export function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

/** Unlike `disabled`, this lets a button keep the keyboard focus. */
export function setEnabled(id, enabled) {
  byId(id).setAttribute("aria-disabled", !enabled);
}

/** Runs `action` when the button is pressed while enabled, until `signal` aborts. */
export function onPress(id, action, signal) {
  const press = () => byId(id).getAttribute("aria-disabled") !== "true" && action();
  byId(id).addEventListener("click", press, { signal });
}

/** A marble at the origin. Its mark tells it apart without its hue. */
export function marble(color) {
  const parts = [svg("use", { href: "#ball" }), svg("use", { href: `#mark-${color}` })];
  return svg("g", { class: `marble ${color}` }, ...parts);
}

/** A marble to stand beside text. */
export function chip(color) {
  const attributes = { class: "chip", viewBox: "-17 -17 34 34", "aria-hidden": true };
  return svg("svg", attributes, marble(color));
}

export const motionAllowed = () =>
  !document.hidden && !matchMedia("(prefers-reduced-motion: reduce)").matches;

let toastTimer;

export function toast(text) {
  byId("toast").textContent = text;
  byId("toast").hidden = !text;
  clearTimeout(toastTimer);
  if (text) toastTimer = setTimeout(() => toast(""), 6000);
}
