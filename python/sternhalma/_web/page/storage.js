// What this browser remembers of each game in which it holds a seat, and of its user.

import { gameKey, browserStore as store } from "../client/store.js";

const PREFIX = gameKey(new URL(".", location.href), "");
const PREFERENCES = "sternhalma-preferences:1";

/** `{token, colors, ...}`, or an empty object for a game that is not remembered. */
export const recall = (id) => store.read(PREFIX + id);

export const remember = (id, fields) => store.write(PREFIX + id, fields);

/** `{name, coordinates, sound}`, as the user has chosen them. */
export function preferences() {
  const { name, coordinates, sound } = store.read(PREFERENCES);
  return {
    name: typeof name === "string" ? name : "",
    coordinates: coordinates === true,
    sound: sound !== false,
  };
}

export const prefer = (fields) => store.write(PREFERENCES, fields);

function storedKeys() {
  try {
    return Object.keys(localStorage);
  } catch {
    return [];
  }
}

/** What is remembered of each game, with its `id`. */
export function rememberedGames() {
  const keys = [...new Set([...storedKeys(), ...store.unsaved.keys()])];
  const ids = keys.filter((key) => key.startsWith(PREFIX)).map((key) => key.slice(PREFIX.length));
  return ids.map((id) => ({ ...recall(id), id }));
}

/** Calls `listener` when another tab changes what is remembered of the game. */
export function watch(id, listener, signal) {
  window.addEventListener("storage", ({ key }) => key === PREFIX + id && listener(), { signal });
}
