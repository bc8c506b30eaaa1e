// Checks and converts what passes between users and Rust. WebAssembly alone would wrap a number
// around, and copy a text of any length.

import { NotationError, SetupError } from "./errors.js";

const MAX_TEXT_LENGTH = 100_000;
const MAX_HOLES = 121;
const BRIEF_LENGTH = 40;

/** A user's value for a message: short, on one line, and without running any of its code. */
export function brief(value) {
  if (typeof value === "string") {
    const ellipsis = value.length > BRIEF_LENGTH ? "..." : "";
    return JSON.stringify(value.slice(0, BRIEF_LENGTH) + ellipsis);
  }
  if (value === undefined || value === null || ["number", "boolean"].includes(typeof value)) {
    return String(value);
  }
  if (Array.isArray(value)) return "an array";
  return typeof value === "object" ? "an object" : `a ${typeof value}`;
}

export function text(name, value, ErrorClass = SetupError) {
  if (typeof value !== "string") throw new ErrorClass(`${name} must be text, not ${brief(value)}`);
  if (value.length > MAX_TEXT_LENGTH) {
    throw new ErrorClass(`${name} is longer than ${MAX_TEXT_LENGTH} characters`);
  }
  return value;
}

/** Rust has the narrower ranges. */
export function wholeNumber(name, value, max = 2 ** 32 - 1) {
  if (!Number.isInteger(value)) {
    throw new SetupError(`${name} must be a whole number, not ${brief(value)}`);
  }
  if (value < 0) throw new SetupError(`${name} cannot be negative, and is ${value}`);
  if (value > max) throw new SetupError(`${name} is too large: ${value}`);
  return value;
}

export function inRange(name, value, min, max) {
  if (Number.isInteger(value) && value >= min && value <= max) return value;
  throw new SetupError(`${name} must be a whole number from ${min} to ${max}, not ${brief(value)}`);
}

/** The options that are set. `null` counts as unset, since JSON has no `undefined`. */
export function options(owner, given, names) {
  if (typeof (given ?? {}) !== "object" || Array.isArray(given)) {
    throw new SetupError(`${owner} takes { ${names.join(", ")} }, not ${brief(given)}`);
  }
  const entries = Object.entries(given ?? {});
  for (const [name] of entries) {
    if (!names.includes(name)) {
      throw new SetupError(`${owner} has no option ${brief(name)}; it has ${names.join(", ")}`);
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

/** `{ move, path }` from the text of a full path. */
export function moveFromPath(pathText) {
  if (pathText === "pass") return { move: "pass", path: [] };
  const path = pathText.split("-");
  return { move: `${path[0]}-${path.at(-1)}`, path };
}

/** The text of a move that is given as text, as a list of holes, or as an object with a path. */
export function moveText(move) {
  if (typeof move === "string") return text("a move", move, NotationError);
  const path = Array.isArray(move) ? move : move?.path;
  if (!Array.isArray(path)) {
    throw new NotationError(`a move is text, a list of holes or has a path, not ${brief(move)}`);
  }
  if (path.length > MAX_HOLES) throw new NotationError(`a move names at most ${MAX_HOLES} holes`);
  return path.length ? Array.from(path, holeText).join("-") : "pass";
}

/** A hole's name or number as text. Joined to others, it must not read as a move of its own. */
export function holeText(hole) {
  const name = Number.isInteger(hole) ? String(hole) : text("a hole", hole, NotationError);
  if (/^\p{White_Space}*[a-q]?\d+\p{White_Space}*$/iu.test(name)) return name;
  throw new NotationError(`${brief(hole)} is not a hole, such as "e5" or a number from 0 to 120`);
}
