// Checks of what users pass in. WebAssembly would wrap a number around, and copy any text whole.

import { SetupError } from "./errors.js";

const MAX_TEXT_LENGTH = 100_000;
const SHOWN_CHARACTERS = 40;

/** A user's value for a message: short, on one line, and without running any of its code. */
export function shown(value) {
  if (typeof value === "string") {
    const ellipsis = value.length > SHOWN_CHARACTERS ? "..." : "";
    return JSON.stringify(value.slice(0, SHOWN_CHARACTERS) + ellipsis);
  }
  if (value === undefined || value === null || ["number", "boolean"].includes(typeof value)) {
    return String(value);
  }
  if (Array.isArray(value)) return "an array";
  return typeof value === "object" ? "an object" : `a ${typeof value}`;
}

export function text(name, value, Refusal = SetupError) {
  if (typeof value !== "string") throw new Refusal(`${name} must be text, not ${shown(value)}`);
  if (value.length > MAX_TEXT_LENGTH) {
    throw new Refusal(`${name} is longer than ${MAX_TEXT_LENGTH} characters`);
  }
  return value;
}

/** Rust has the narrower ranges. */
export function wholeNumber(name, value, most = 2 ** 32 - 1) {
  if (!Number.isInteger(value)) {
    throw new SetupError(`${name} must be a whole number, not ${shown(value)}`);
  }
  if (value < 0) throw new SetupError(`${name} cannot be negative, and is ${value}`);
  if (value > most) throw new SetupError(`${name} is too large: ${value}`);
  return value;
}

export function inRange(name, value, least, most) {
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  throw new SetupError(
    `${name} must be a whole number from ${least} to ${most}, not ${shown(value)}`,
  );
}

/** The options that are set. `null` counts as unset, since JSON has no `undefined`. */
export function options(owner, given, names) {
  if (typeof (given ?? {}) !== "object" || Array.isArray(given)) {
    throw new SetupError(`${owner} takes { ${names.join(", ")} }, not ${shown(given)}`);
  }
  const entries = Object.entries(given ?? {});
  for (const [name] of entries) {
    if (!names.includes(name)) {
      throw new SetupError(`${owner} has no option ${shown(name)}; it has ${names.join(", ")}`);
    }
  }
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined && value !== null));
}

/** Rules are one text, or a list of words as over HTTP. */
export function rulesText(rules) {
  if (!Array.isArray(rules)) return text("rules", rules ?? "");
  if (rules.length > MAX_TEXT_LENGTH) throw new SetupError("rules has too many words");
  return Array.from(rules).reduce(
    (words, word) => text("rules", `${words},${text("a rule", word)}`),
    "",
  );
}
