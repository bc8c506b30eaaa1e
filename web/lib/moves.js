// Moves between the text that Rust reads and writes, and the objects of the HTTP API.

import { shown, text } from "./checks.js";
import { NotationError } from "./errors.js";

const MAX_HOLES = 121;

/** `{ move, path }` from the text of a full path. */
export function moveAlong(pathText) {
  if (pathText === "pass") return { move: "pass", path: [] };
  const path = pathText.split("-");
  return { move: `${path[0]}-${path.at(-1)}`, path };
}

/** The text of a move that is given as text, as a list of holes, or as an object with a path. */
export function moveText(move) {
  if (typeof move === "string") return text("a move", move, NotationError);
  const path = Array.isArray(move) ? move : move?.path;
  if (!Array.isArray(path)) {
    throw new NotationError(`a move is text, a list of holes or has a path, not ${shown(move)}`);
  }
  if (path.length > MAX_HOLES) throw new NotationError(`a move names at most ${MAX_HOLES} holes`);
  const holes = Array.from(path, (hole) => text("a hole", hole, NotationError));
  return holes.length ? holes.join("-") : "pass";
}
