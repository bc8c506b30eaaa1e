// Requests to the HTTP API.

/** @import { RoomOptions } from "../sternhalma-client.js" */

const TIMEOUT_MS = 20_000;

export class ServerError extends Error {
  name = "ServerError";

  /** @param {{status: number, reason: string, detail: string, segment?: number | null}} problem */
  constructor({ status, reason, detail, segment = null }) {
    super(reason === "not_authorized" ? `Login needed: ${detail}` : detail);
    this.status = status;
    this.reason = reason;
    this.segment = segment;
  }
}

/** @type {(error: unknown, ...reasons: string[]) => error is ServerError} */
export const isRefusal = (error, ...reasons) =>
  error instanceof ServerError && reasons.includes(error.reason);

/** @param {string} id */
export const gamePath = (id) => `games/${encodeURIComponent(id)}`;

export class Api {
  #fetch;

  /** @param {RoomOptions} options */
  constructor({ server, fetch = globalThis.fetch } = {}) {
    const page = globalThis.document?.baseURI;
    if (!server && !page) throw new TypeError("Outside a page, the option `server` is required.");
    /** The server's address, which ends with a slash. */
    this.root = new URL(server ? String(server).replace(/\/?$/, "/") : ".", page);
    this.#fetch = fetch;
  }

  /** @param {string} path */
  url(path) {
    return new URL(`v1/${path}`, this.root);
  }

  /**
   * @param {string} method
   * @param {string} path
   * @param {{body?: object, token?: string | null, timeout?: number}} options
   * @returns {Promise<any>}
   */
  async request(method, path, { body, token, timeout = TIMEOUT_MS } = {}) {
    /** @type {Record<string, string>} */
    const headers = {};
    if (body) headers["Content-Type"] = "application/json";
    if (token) headers.Authorization = `Bearer ${token}`;
    const request = { method, headers, body: JSON.stringify(body) };
    const [fetch, signal] = [this.#fetch, AbortSignal.timeout(timeout)];
    let response;
    try {
      response = await fetch(this.url(path), { ...request, signal, cache: "no-store" });
      if (response.ok) return await (path.endsWith("/record") ? response.text() : response.json());
    } catch {
      const detail = "The server cannot be reached.";
      throw new ServerError({ status: 0, reason: "no_answer", detail });
    }
    // A proxy's error page is not a problem document.
    const problem = await response.json().catch(() => null);
    const { status } = response;
    const detail = `The server answered with error ${status}.`;
    throw new ServerError({ reason: "no_answer", detail, ...problem, status });
  }

  /** @param {string} rules */
  board(rules) {
    return this.request("GET", `board?${new URLSearchParams({ rules })}`);
  }

  /** @param {string} id */
  game(id) {
    return this.request("GET", gamePath(id));
  }
}
