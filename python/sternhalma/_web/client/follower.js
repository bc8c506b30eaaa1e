// Keeps a copy of a game up to date: by its socket, and by asking whenever that fails.

/** @import { Api } from "./http.js" */
/** @import { RoomGame, RoomOptions } from "../sternhalma-client.js" */

import { gamePath, isRefusal, ServerError } from "./http.js";
import { connect } from "./socket.js";

const CHECK_EVERY_MS = 20_000;
const POLL_EVERY_MS = 500;

/**
 * What can change while the version stays as it is, apart from clocks and who is online.
 * @param {RoomGame} game
 */
const unversionedState = ({ termination, seats, rematch }) =>
  JSON.stringify([termination, rematch, Object.values(seats).map(({ kind }) => kind)]);

/**
 * @typedef {object} Listeners
 * @property {(before: RoomGame) => void} onChange
 * @property {(wasLost: boolean) => void} onOpen
 * @property {(message: Record<string, unknown>) => void} onMessage
 * @property {() => boolean} isWaiting Whether news is due, so that silence is suspicious.
 * @property {AbortSignal} signal
 */

export class Follower {
  connected = true;
  /** @type {ReturnType<typeof connect> | undefined} */
  socket;
  #api;
  #listeners;
  #receivedAt = performance.now();
  /** @type {{socket: ServerError | null, game: ServerError | null}} */
  #refusals = { socket: null, game: null };

  /**
   * @param {Api} api
   * @param {RoomGame} game
   * @param {Listeners} listeners
   */
  constructor(api, game, listeners) {
    this.#api = api;
    this.game = game;
    this.#listeners = listeners;
  }

  /** Why the server refuses to send the game, or else the socket. */
  get refusal() {
    return this.#refusals.game ?? this.#refusals.socket;
  }

  /** Seconds since the game came. Its times are durations, so the device's date never matters. */
  get age() {
    return (performance.now() - this.#receivedAt) / 1000;
  }

  /** @param {RoomOptions["WebSocket"]} Socket */
  start(Socket = globalThis.WebSocket) {
    const { signal, isWaiting } = this.#listeners;
    /** @type {(ms: number, work: () => Promise<unknown>) => void} */
    const repeat = (ms, work) => {
      const timer = setTimeout(() => work().then(() => signal.aborted || repeat(ms, work)), ms);
      stop = () => clearTimeout(timer);
    };
    let stop = () => {};
    signal.addEventListener("abort", () => stop());
    if (!Socket) return repeat(POLL_EVERY_MS, () => this.refresh());
    const url = this.#api.url(`${gamePath(this.game.id)}/events`).href.replace(/^http/, "ws");
    this.socket = connect(() => /** @type {WebSocket} */ (new Socket(url)), {
      signal,
      onMessage: (message, isFirst) => this.#receive(message, isFirst),
      onLost: () => {
        this.connected = false;
        this.#listeners.onChange(this.game);
        // Some proxies pass no sockets. The game then goes on at the pace of the retries.
        this.refresh();
      },
    });
    repeat(CHECK_EVERY_MS, async () => {
      const isDue = isWaiting() && !globalThis.document?.hidden;
      if (isDue && (await this.refresh())) this.socket?.reconnect();
    });
  }

  /** @type {(message: any, isFirst: boolean) => void} */
  #receive(message, isFirst) {
    const { event, game, state, ply, problem } = message;
    const { version, history } = this.game;
    if (event === "game") {
      const wasLost = !this.connected;
      this.connected = true;
      this.#refusals = { socket: null, game: null };
      this.#adopt(game);
      if (isFirst) this.#listeners.onOpen(wasLost);
    } else if (event === "problem") {
      this.#refusals.socket = lasting(new ServerError(problem));
    } else if (event === "move" || event === "undo") {
      const plies = event === "move" ? [...history, ply] : history.slice(0, state.plies);
      if (state.version > version) this.#adopt({ ...this.game, ...state, history: plies });
    } else if (state) {
      if (state.version === version) this.#adopt({ ...this.game, ...state });
    } else {
      this.#listeners.onMessage(message);
    }
  }

  /** @param {RoomGame} game */
  #adopt(game) {
    const before = this.game;
    this.game = game;
    this.#receivedAt = performance.now();
    this.#listeners.onChange(before);
  }

  /** Fetches the game, and returns whether the copy had fallen behind. */
  async refresh() {
    const known = this.game;
    /** @type {RoomGame} */
    let game;
    try {
      game = await this.#api.game(known.id);
    } catch (error) {
      this.#refusals.game = lasting(error) ?? this.#refusals.game;
      if (!this.socket) this.connected = false;
      this.#listeners.onChange(this.game);
      return false;
    }
    this.#refusals.game = null;
    // An event that came meanwhile may be newer than the answer, though of the same version.
    const isFresh = game.version === this.game.version && this.game === known;
    const behind =
      game.version > this.game.version ||
      (isFresh && unversionedState(game) !== unversionedState(known));
    if (!this.socket) this.connected = true;
    if (behind || (isFresh && !(this.socket && this.connected))) this.#adopt(game);
    return behind;
  }
}

/**
 * A refusal that trying again will not cure, or `null`.
 * @param {unknown} error
 */
const lasting = (error) => (isRefusal(error, "no_such_game", "not_authorized") ? error : null);
