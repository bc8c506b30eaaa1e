// What this browser remembers of each game in which it holds a seat, and of its user.

const PREFIX = `sternhalma:1:${location.pathname}:`;
const PREFERENCES = "sternhalma-preferences:1";

// Where the browser refuses storage, a seat lasts as long as the page.
const unsaved = new Map();

function read(key) {
  try {
    return unsaved.get(key) ?? JSON.parse(localStorage.getItem(key)) ?? {};
  } catch {
    return {};
  }
}

function write(key, fields) {
  const entry = { ...read(key), ...fields };
  try {
    localStorage.setItem(key, JSON.stringify(entry));
    unsaved.delete(key);
  } catch {
    unsaved.set(key, entry);
  }
}

/** `{token, colors, ...}`, or an empty object for a game that is not remembered. */
export const recall = (id) => read(PREFIX + id);

export const remember = (id, fields) => write(PREFIX + id, fields);

/** `{name, coordinates}`, as far as the user has chosen them. */
export const preferences = () => read(PREFERENCES);

export const prefer = (fields) => write(PREFERENCES, fields);

function storedKeys() {
  try {
    return Object.keys(localStorage);
  } catch {
    return [];
  }
}

/** The games to offer in the lobby, the last played first. */
export function recentGames() {
  const keys = [...new Set([...storedKeys(), ...unsaved.keys()])];
  const ids = keys.filter((key) => key.startsWith(PREFIX)).map((key) => key.slice(PREFIX.length));
  const games = ids.map((id) => ({ ...recall(id), id }));
  return games.filter((game) => game.seen && game.colors?.length).sort((a, b) => b.seen - a.seen);
}

/** Calls `listener` when another tab changes what is remembered of the game. */
export function watch(id, listener, signal) {
  window.addEventListener("storage", ({ key }) => key === PREFIX + id && listener(), { signal });
}
