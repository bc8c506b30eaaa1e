// What this browser remembers of each game in which it holds a seat.

const PREFIX = `sternhalma:1:${location.pathname}:`;

// Where the browser refuses storage, a seat lasts as long as the page.
const unsaved = new Map();

/** `{token, colors, ...}`, or an empty object for a game that is not remembered. */
export function recall(id) {
  try {
    return unsaved.get(id) ?? JSON.parse(localStorage.getItem(PREFIX + id)) ?? {};
  } catch {
    return {};
  }
}

export function remember(id, fields) {
  const entry = { ...recall(id), ...fields };
  try {
    localStorage.setItem(PREFIX + id, JSON.stringify(entry));
    unsaved.delete(id);
  } catch {
    unsaved.set(id, entry);
  }
}

function storedIds() {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
    return keys.map((key) => key.slice(PREFIX.length));
  } catch {
    return [];
  }
}

/** The games to offer in the lobby, the last played first. */
export function recentGames() {
  const ids = new Set([...storedIds(), ...unsaved.keys()]);
  const games = [...ids].map((id) => ({ ...recall(id), id }));
  return games.filter((game) => game.seen && game.colors?.length).sort((a, b) => b.seen - a.seen);
}

/** Calls `listener` when another tab changes what is remembered of the game. */
export function watch(id, listener, signal) {
  window.addEventListener("storage", ({ key }) => key === PREFIX + id && listener(), { signal });
}
