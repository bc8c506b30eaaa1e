// What this browser remembers of each game in which it holds a seat, and of its user.

import { gameKey, browserStore as store } from "../client/store.js";

const PREFIX = gameKey(new URL(".", location.href), "");
const PREFERENCES = "sternhalma-preferences:1";

/** `{token, colors, ...}`, or an empty object for a game that is not remembered. */
export const recall = (id) => store.read(PREFIX + id);

export const remember = (id, fields) => store.write(PREFIX + id, fields);

/** Remembers what the lobby lists of a game, and any other `fields`. */
export function rememberProgress(id, { pieces, plies, termination }, fields) {
  const players = Object.keys(pieces).length;
  return remember(id, { ...fields, seen: Date.now(), players, plies, termination });
}

/** `{name, coordinates}`, as the user has chosen them. */
export function preferences() {
  const { name, coordinates } = store.read(PREFERENCES);
  return { name: typeof name === "string" ? name : "", coordinates: coordinates === true };
}

export const prefer = (fields) => store.write(PREFERENCES, fields);

function storedKeys() {
  try {
    return Object.keys(localStorage);
  } catch {
    return [];
  }
}

const isListed = ({ seen, players, plies, color }) =>
  [seen, players, plies].every(Number.isFinite) && typeof color === "string";

/** The games to offer in the lobby, the last played first. */
export function recentGames() {
  const keys = [...new Set([...storedKeys(), ...store.unsaved.keys()])];
  const ids = keys.filter((key) => key.startsWith(PREFIX)).map((key) => key.slice(PREFIX.length));
  const games = ids.map((id) => {
    const game = recall(id);
    return { ...game, id, color: game.colors?.[0] ?? game.former?.[0] };
  });
  return games.filter(isListed).sort((a, b) => b.seen - a.seen);
}

/** Calls `listener` when another tab changes what is remembered of the game. */
export function watch(id, listener, signal) {
  window.addEventListener("storage", ({ key }) => key === PREFIX + id && listener(), { signal });
}
