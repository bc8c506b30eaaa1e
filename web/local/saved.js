// A game as this browser stores it:
// `{version, created, start, moves, computers, resigned}`, with a time in milliseconds, a FEN,
// move texts and levels by colour. Version 2 is a scored game, and adds `max_plies` and `at_limit`.

import { randomHex } from "../client/store.js";
import { rememberProgress } from "../page/recent.js";
import { recall } from "../page/storage.js";
import { LEVELS } from "../page/words.js";
import { STAND_IN_LEVEL } from "../table/room.js";
import { askRules } from "./rpc.js";

const VERSION = 2;

const isTexts = (list) => Array.isArray(list) && list.every((each) => typeof each === "string");

const isLevel = (level) => Number.isInteger(level) && level in LEVELS;

const unusable = (reason) => new Error(reason, { cause: "refusal" });

const damaged = (cause) => unusable(`This saved game is damaged: ${cause}.`);

/** The game after any further `move`, with its seats, as the server would give it. */
export async function viewOf(saved, move) {
  const view = await askRules("view", saved, move);
  const { computers, resigned } = saved;
  const people = Object.keys(view.pieces).filter((color) => !computers[color]);
  // Computers that are left alone must not win for a colour that resigned.
  const isAborted =
    !view.termination && resigned.length > 0 && people.every((color) => resigned.includes(color));
  const last = isAborted ? resigned.at(-1) : view.conceded_by;
  const seat = (color) => {
    const departure = resigned.includes(color) ? "resignation" : null;
    const level = computers[color] ?? (departure && color !== last ? STAND_IN_LEVEL : null);
    return [color, { kind: level ? "computer" : "human", level, departure }];
  };
  const seats = Object.fromEntries(Object.keys(view.pieces).map(seat));
  return { ...view, seats, termination: isAborted ? "aborted" : view.termination };
}

/** The stored game and its view. One that cannot be used is refused, and left as it is. */
export async function load(id) {
  const { game: saved } = recall(id);
  if (!saved) throw unusable("This browser has no such game, or it is damaged.");
  const { version, start, moves, computers, resigned } = saved;
  if (Number.isInteger(version) && version > VERSION) {
    throw unusable("This game was saved by a newer version of the page.");
  }
  const hasLevels = computers instanceof Object && Object.values(computers).every(isLevel);
  const hasLimit = Number.isInteger(saved.max_plies) && saved.at_limit === "score";
  if (version !== (hasLimit ? 2 : 1) || !hasLevels || ![[start], moves, resigned].every(isTexts)) {
    throw damaged("a part of it is missing or of the wrong kind");
  }
  try {
    return { saved, view: await viewOf(saved) };
  } catch (error) {
    throw error.cause === "refusal" ? damaged(error.message) : error;
  }
}

/** Returns whether the browser has stored the game. */
export function save(id, game, view) {
  const colors = Object.keys(view.pieces);
  const people = colors.filter((color) => !game.computers[color]);
  return rememberProgress(id, view, { game, colors: people.length ? people : colors });
}

export const pathText = (path) => path.join("-") || "pass";

/** Stores a new game, and returns its id. */
export async function create({ start, computers, max_plies, at_limit }, paths = []) {
  const moves = paths.map(pathText);
  // An older page would play on past the limit, so it has to refuse a scored game.
  const format = at_limit === "score" ? { version: 2, max_plies, at_limit } : { version: 1 };
  const game = { ...format, created: Date.now(), start, moves, computers, resigned: [] };
  const id = randomHex(6);
  save(id, game, await viewOf(game));
  return id;
}
