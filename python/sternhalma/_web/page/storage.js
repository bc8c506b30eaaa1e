// What this browser remembers of each game in which it holds a seat, and of its user.

// A file host serves one page under both addresses.
const PREFIX = `sternhalma:1:${location.pathname.replace(/index\.html$/, "")}:`;
const PREFERENCES = "sternhalma-preferences:1";

// Where the browser refuses storage, an entry lasts as long as the page.
const unsaved = new Map();

function read(key) {
  try {
    const entry = unsaved.get(key) ?? JSON.parse(localStorage.getItem(key));
    return entry instanceof Object ? entry : {};
  } catch {
    return {};
  }
}

/** Returns whether the browser has stored the fields. */
function write(key, fields) {
  const entry = { ...read(key), ...fields };
  try {
    localStorage.setItem(key, JSON.stringify(entry));
    unsaved.delete(key);
  } catch {
    unsaved.set(key, entry);
  }
  return !unsaved.has(key);
}

/** `{token, colors, ...}`, or an empty object for a game that is not remembered. */
export const recall = (id) => read(PREFIX + id);

export const remember = (id, fields) => write(PREFIX + id, fields);

/** Remembers what the lobby lists of a game, and any other `fields`. */
export function rememberProgress(id, { pieces, plies, termination }, fields) {
  const players = Object.keys(pieces).length;
  return remember(id, { ...fields, seen: Date.now(), players, plies, termination });
}

/** Random bytes as text, for a game's id or a seat's token. */
export function randomHex(length) {
  const bytes = crypto.getRandomValues(new Uint8Array(length));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** `{name, coordinates}`, as the user has chosen them. */
export function preferences() {
  const { name, coordinates } = read(PREFERENCES);
  return { name: typeof name === "string" ? name : "", coordinates: coordinates === true };
}

export const prefer = (fields) => write(PREFERENCES, fields);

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
  const keys = [...new Set([...storedKeys(), ...unsaved.keys()])];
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
