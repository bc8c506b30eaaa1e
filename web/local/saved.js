// A game as this browser stores it:
// `{version, created, start, moves, computers, resigned}`, with a time in milliseconds, a FEN,
// move texts and levels by colour.

import { recall, remember } from "../page/storage.js";
import { LEVELS } from "../page/words.js";
import { askRules } from "./rpc.js";

const VERSION = 1;

const isTexts = (list) => Array.isArray(list) && list.every((each) => typeof each === "string");

const isLevel = (level) => Number.isInteger(level) && level in LEVELS;

const unusable = (reason) => new Error(reason, { cause: "refusal" });

const damaged = (cause) => unusable(`This saved game is damaged: ${cause}.`);

/** The stored game and its view. One that cannot be used is refused, and left as it is. */
export async function load(id) {
  const { game: saved } = recall(id);
  if (!saved) throw unusable("This browser has no such game, or it is damaged.");
  const { version, start, moves, computers, resigned } = saved;
  if (Number.isInteger(version) && version > VERSION) {
    throw unusable("This game was saved by a newer version of the page.");
  }
  const hasLevels = computers instanceof Object && Object.values(computers).every(isLevel);
  if (version !== VERSION || !hasLevels || ![[start], moves, resigned].every(isTexts)) {
    throw damaged("a part of it is missing or of the wrong kind");
  }
  try {
    return { saved, view: await askRules("view", saved) };
  } catch (error) {
    throw error.cause === "refusal" ? damaged(error.message) : error;
  }
}

/** Stores a game with what the lobby says of it. Returns whether it will outlast the page. */
export function save(id, game, { pieces, plies, termination }) {
  const colors = Object.keys(pieces);
  const people = colors.filter((color) => !game.computers[color]);
  const summary = { players: colors.length, plies, termination, seen: Date.now() };
  return remember(id, { game, colors: people.length ? people : colors, ...summary });
}

export const pathText = (path) => path.join("-") || "pass";

/** Stores a new game, and returns its id. */
export async function create(start, computers, paths = []) {
  const moves = paths.map(pathText);
  const game = { version: VERSION, created: Date.now(), start, moves, computers, resigned: [] };
  const bytes = crypto.getRandomValues(new Uint8Array(6));
  const id = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  save(id, game, await askRules("view", game));
  return id;
}
