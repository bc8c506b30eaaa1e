// The token of one game and the seats that it holds, which outlast a reload and a lost answer.

/** @import { Color } from "../sternhalma.js" */
/** @import { Api } from "./http.js" */
/** @import { Store } from "./store.js" */

import { gamePath, isRefusal, ServerError } from "./http.js";
import { gameKey, randomHex } from "./store.js";

/** @typedef {{colors: Color[], former: Color[]}} Holding */

/** @param {Holding} holding */
const isSeated = ({ colors, former }) => colors.length + former.length > 0;

export class Seats {
  #api;
  #store;
  #id;
  #path;
  /** Counts the changes and the questions to the server, so that only the latest answer is used. */
  #requests = 0;

  /**
   * @param {Api} api
   * @param {Store} store
   * @param {string} id
   */
  constructor(api, store, id) {
    this.#api = api;
    this.#store = store;
    this.#id = id;
    this.#path = gamePath(id);
    this.key = gameKey(api.root, id);
  }

  get #entry() {
    return this.#store.read(this.key);
  }

  /** @param {object} fields */
  #write(fields) {
    this.#store.write(this.key, fields);
  }

  /** @returns {string | null} */
  get token() {
    return this.#entry.token ?? null;
  }

  /**
   * The `colors` that the token holds, and its `former` ones that computers now play.
   * @returns {Holding}
   */
  get holding() {
    const { colors, former } = this.#entry;
    return { colors: colors ?? [], former: former ?? [] };
  }

  /** @param {{token: string} & Partial<Holding>} claim */
  keep({ token, colors = [], former = [] }) {
    this.#requests += 1;
    this.#write({ token, colors, former, claimToken: null });
  }

  /**
   * Keeps a token once the server has accepted it, so that a wrong one costs no seat.
   * @param {string} token
   */
  async adopt(token) {
    this.keep({ token, ...(await this.#api.request("GET", `${this.#path}/seats`, { token })) });
  }

  /** @type {(token: string | null) => Promise<Holding>} */
  async #ask(token) {
    try {
      const held = token && (await this.#api.request("GET", `${this.#path}/seats`, { token }));
      return { colors: held?.colors ?? [], former: held?.former ?? [] };
    } catch (error) {
      if (isRefusal(error, "wrong_token")) return { colors: [], former: [] };
      throw error;
    }
  }

  /**
   * Asks the server which seats the token holds. A failed request drops none.
   * @param {boolean} hasLogins A login has its seats with any token, so a new device makes one up.
   */
  async confirm(hasLogins) {
    try {
      await this.#resolvePending();
      this.#requests += 1;
      const [number, token] = [this.#requests, this.token];
      const asked = token ?? (hasLogins ? randomHex(32) : null);
      const holding = await this.#ask(asked);
      if (number !== this.#requests || token !== this.token) return;
      // A token that has held a seat is kept, since it can still ask for a rematch.
      if (token || isSeated(holding)) this.#write({ token: asked, ...holding });
    } catch (error) {
      if (!(error instanceof ServerError)) throw error;
    }
  }

  /** The token, if it holds a seat or can take one back. */
  async #seatedToken() {
    await this.#resolvePending();
    const { token } = this;
    return isSeated(await this.#ask(token)) ? token : null;
  }

  /**
   * A new token is stored before it is sent, so that a lost answer loses no seat.
   * @param {"claimToken" | "nextToken"} field
   */
  #pendingToken(field) {
    const token = this.#entry[field] ?? randomHex(32);
    this.#write({ [field]: token });
    return token;
  }

  /** Finishes a claim or a change of token that has had no answer. */
  async #resolvePending() {
    const { token, nextToken, claimToken } = this.#entry;
    const holding = await this.#ask(claimToken);
    if (isSeated(holding)) this.keep({ token: claimToken, ...holding });
    if (!nextToken) return;
    try {
      await this.#api.request("POST", `${this.#path}/token`, { body: { token: nextToken }, token });
      this.#write({ token: nextToken, nextToken: null });
      for (const link of ["rematch", "rematchOf"]) this.#passOn(link, token, nextToken);
    } catch (error) {
      if (!isRefusal(error, "wrong_token")) throw error;
      this.#write({ nextToken: null });
    }
  }

  /**
   * The server replaces a token in all the games that rematches link.
   * @type {(link: string, old: string, token: string) => void}
   */
  #passOn(link, old, token) {
    const id = this.#entry[link];
    const other = typeof id === "string" && new Seats(this.#api, this.#store, id);
    if (!other || other.token !== old) return;
    other.#write({ token });
    other.#passOn(link, old, token);
  }

  /** @type {(color: Color, name?: string) => Promise<void>} */
  async claim(color, name) {
    const token = await this.#seatedToken();
    const body = {
      name: name || undefined,
      token: token ? undefined : this.#pendingToken("claimToken"),
    };
    this.keep(await this.#api.request("POST", `${this.#path}/seats/${color}`, { body, token }));
  }

  /**
   * Brings seats here by a handover's code, unless that would cost one that is held here.
   * @param {string} code
   */
  async redeem(code) {
    if (await this.#seatedToken()) {
      const detail = "This device has a seat in this game already. Free it first, or use another.";
      throw new ServerError({ status: 409, reason: "seat_taken", detail });
    }
    this.keep(await this.#api.request("POST", `${this.#path}/redeem`, { body: { code } }));
  }

  replaceToken() {
    this.#pendingToken("nextToken");
    return this.#resolvePending();
  }

  /**
   * Copies the token to the game's rematch, unless another one has a seat there.
   * @param {string} id
   */
  async carryTo(id) {
    const [next, token] = [new Seats(this.#api, this.#store, id), this.token];
    const holding = await next.#ask(token);
    if (!token || !isSeated(holding) || (await next.#seatedToken())) return;
    next.keep({ token, ...holding });
    next.#write({ rematchOf: this.#id });
    this.#write({ rematch: id });
  }
}
