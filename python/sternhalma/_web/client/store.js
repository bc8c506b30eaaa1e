// JSON objects in a storage. Where that is missing or refused, they last as long as the store.

/** @import { RoomOptions } from "../sternhalma-client.js" */

export class Store {
  #storage;
  /** @type {Map<string, object>} */
  unsaved = new Map();

  /** @param {() => RoomOptions["storage"]} storage Even naming `localStorage` can throw. */
  constructor(storage) {
    this.#storage = storage;
  }

  /** @type {(key: string) => Record<string, any>} */
  read(key) {
    try {
      const entry = this.unsaved.get(key) ?? JSON.parse(this.#storage()?.getItem(key) ?? "{}");
      return entry instanceof Object ? entry : {};
    } catch {
      return {};
    }
  }

  /**
   * Returns whether the storage has taken the fields.
   * @type {(key: string, fields: object) => boolean}
   */
  write(key, fields) {
    const entry = { ...this.read(key), ...fields };
    this.unsaved.set(key, entry);
    try {
      const storage = this.#storage();
      storage?.setItem(key, JSON.stringify(entry));
      return Boolean(storage) && this.unsaved.delete(key);
    } catch {
      return false;
    }
  }
}

export const browserStore = new Store(() => localStorage);

/**
 * The key of a game's entry. It names the server, so that no token is sent to another.
 * @type {(root: URL, id: string) => string}
 */
export const gameKey = (root, id) =>
  `sternhalma:1:${root.origin === globalThis.location?.origin ? root.pathname : root.href}:${id}`;

/**
 * Random bytes as text, for a game's id or a seat's token.
 * @param {number} length
 */
export function randomHex(length) {
  const bytes = crypto.getRandomValues(new Uint8Array(length));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
