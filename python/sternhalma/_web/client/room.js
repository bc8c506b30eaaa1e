// One game on a server, and the seats that are held in it here.

/** @import { Color, Geometry, HoleName, MoveLike } from "../sternhalma.js" */
/** @import { PlyReview, RoomEvents, RoomGame, RoomOptions, RoomSetup } from "../sternhalma-client.js" */

import { Follower } from "./follower.js";
import { Api, gamePath, isRefusal, ServerError } from "./http.js";
import { Seats } from "./seats.js";
import { browserStore, Store } from "./store.js";

const MOVE_RETRIES_MS = [300, 1000, 2500];
const REVIEW_TIMEOUT_MS = 120_000;

/** @param {RoomGame} game */
const loginSeats = (game) => Object.values(game.seats).filter(({ login }) => login).length;

/** @type {new () => RoomEvents} */
const Events = EventTarget;

export class Room extends Events {
  #api;
  #seats;
  /** @type {Follower} */
  #follower;
  #closing = new AbortController();
  /** The token and the seats as of the last `change`. */
  #knownSeats = "";
  /** The version for which `turn` was last dispatched. */
  #announced = -1;

  /** @type {(setup?: RoomSetup, options?: RoomOptions) => Promise<Room>} */
  static async create(setup = {}, options = {}) {
    const api = new Api(options);
    const game = await api.request("POST", "games", { body: setup });
    return new Room(api, game, options).#start(options);
  }

  /** @type {(id: string, options?: RoomOptions) => Promise<Room>} */
  static async open(id, options = {}) {
    const api = new Api(options);
    return new Room(api, await api.game(id), options).#start(options);
  }

  /**
   * @private
   * @param {Api} api
   * @param {RoomGame} game
   * @param {RoomOptions} options
   */
  constructor(api, game, { storage }) {
    super();
    const isBrowsers = storage === undefined && globalThis.document;
    this.id = game.id;
    this.#api = api;
    this.#seats = new Seats(api, isBrowsers ? browserStore : new Store(() => storage), game.id);
    this.#follower = new Follower(api, game, {
      signal: this.#closing.signal,
      isWaiting: () => !this.myTurn && !this.game.termination,
      onChange: (before) => this.#gameChanged(before),
      onOpen: (wasLost) => this.#opened(wasLost),
      onMessage: (detail) => this.dispatchEvent(new CustomEvent("message", { detail })),
    });
  }

  /** @param {RoomOptions} options */
  async #start({ token, WebSocket }) {
    if (token) await this.#seats.adopt(token);
    await this.#confirmSeats();
    this.#announced = -1;
    const { signal } = this.#closing;
    // A room that is closed at once then opens no socket.
    setTimeout(() => signal.aborted || this.#follower.start(WebSocket));
    // Another tab may take or lose a seat.
    /** @param {StorageEvent} event */
    const onStorage = ({ key }) => key === this.#seats.key && this.#seatsChanged();
    globalThis.addEventListener?.("storage", onStorage, { signal });
    return this;
  }

  get game() {
    return this.#follower.game;
  }

  get mine() {
    return this.#seats.holding.colors;
  }

  get former() {
    return this.#seats.holding.former;
  }

  get token() {
    return this.#seats.token;
  }

  get myTurn() {
    const { termination, turn, places, finished = places } = this.game;
    return !termination && this.mine.includes(turn) && !finished.includes(turn);
  }

  get connected() {
    return this.#follower.connected;
  }

  get refusal() {
    return this.#follower.refusal;
  }

  /** @param {Color} color */
  timeLeft(color) {
    const { seats, turn, clock_running: isRunning } = this.game;
    const left = seats[color]?.time_left ?? null;
    if (left === null || !isRunning || color !== turn) return left;
    return Math.max(0, left - this.#follower.age);
  }

  get patienceLeft() {
    const { patience_left: left, turn, seats } = this.game;
    if (left === null || seats[turn]?.kind !== "human") return null;
    return Math.max(0, left - this.#follower.age);
  }

  /** @type {(seat?: {color?: Color, name?: string}) => Promise<Color | null>} */
  async join({ color, name } = {}) {
    if (color) return this.#claim(color, name);
    if (this.mine.length) return this.mine[0];
    for (const free of /** @type {Color[]} */ (Object.keys(this.game.seats))) {
      if (this.game.termination || this.game.seats[free]?.kind !== "free") continue;
      try {
        return await this.#claim(free, name);
      } catch (error) {
        if (!isRefusal(error, "seat_taken")) throw error;
      }
    }
    return null;
  }

  /** @type {(color: Color, name?: string) => Promise<Color>} */
  async #claim(color, name) {
    const wasMine = this.mine.includes(color);
    try {
      await this.#seats.claim(color, name);
    } catch (error) {
      // It may be only the answer that was lost.
      await this.#confirmSeats();
      if (wasMine || !this.mine.includes(color)) throw error;
    }
    if (this.game.seats[color]?.kind !== "human") await this.#follower.refresh();
    this.#seatsChanged();
    return color;
  }

  /** @param {MoveLike} move */
  async play(move) {
    const body = { move: Object(move).path ?? move, version: this.game.version };
    for (let tries = 0; ; tries++) {
      try {
        return await this.#submit("moves", body);
      } catch (error) {
        if (!isRefusal(error, "no_answer", "storage_failed", "rate_limit")) throw error;
        if (tries === MOVE_RETRIES_MS.length) {
          // A bot would otherwise wait for ever after an outage.
          if (body.version === this.#announced) this.#announced = -1;
          throw error;
        }
        await new Promise((resolve) => setTimeout(resolve, MOVE_RETRIES_MS[tries]));
      }
    }
  }

  undo() {
    return this.#submit("undo", { version: this.game.version });
  }

  abort() {
    return this.#changeSeats(this.#request("POST", "abort"));
  }

  /** @param {Color} color */
  resign(color = this.#ownColor) {
    return this.#changeSeats(this.#request("POST", `seats/${color}/resign`));
  }

  /** @param {Color} color */
  free(color = this.#ownColor) {
    return this.#changeSeats(this.#request("DELETE", `seats/${color}`));
  }

  /** @type {(color: Color, level?: number | string) => Promise<void>} */
  seatComputer(color, level) {
    return this.#changeSeats(this.#request("POST", `seats/${color}/computer`, { level }));
  }

  /** @returns {Promise<string>} */
  async handOver() {
    return (await this.#request("POST", "handover")).code;
  }

  /** @param {string} code */
  redeem(code) {
    return this.#changeSeats(this.#seats.redeem(code));
  }

  replaceToken() {
    return this.#changeSeats(this.#seats.replaceToken());
  }

  /** @type {(options?: {ask?: boolean}) => Promise<string>} */
  async rematch({ ask = true } = {}) {
    const id = (!ask && this.game.rematch) || (await this.#request("POST", "rematch")).id;
    await this.#seats.carryTo(id);
    return id;
  }

  /** @returns {Promise<Geometry>} */
  geometry() {
    return this.#api.board(this.game.rules.join());
  }

  /** @type {(time?: number) => Promise<HoleName[]>} */
  async hint(time) {
    const { fen, history, max_plies: limit, at_limit: atLimit } = this.game;
    const left = limit && atLimit === "score" ? limit - history.length : undefined;
    const body = { fen, time, plies_left: left };
    return (await this.#api.request("POST", "analysis", { body })).path;
  }

  /** @returns {Promise<PlyReview[]>} */
  async review() {
    const path = `${gamePath(this.id)}/review`;
    return (await this.#api.request("GET", path, { timeout: REVIEW_TIMEOUT_MS })).plies;
  }

  /** @returns {Promise<string>} */
  record() {
    return this.#api.request("GET", `${gamePath(this.id)}/record`);
  }

  /** @param {object} message */
  send(message) {
    return this.#follower.socket?.send(message) ?? false;
  }

  close() {
    this.#closing.abort();
  }

  get #ownColor() {
    return this.myTurn ? this.game.turn : (this.mine[0] ?? this.game.turn);
  }

  /** @type {(method: string, route: string, body?: object) => Promise<any>} */
  #request(method, route, body) {
    return this.#api.request(method, `${gamePath(this.id)}/${route}`, { body, token: this.token });
  }

  /** @type {(route: string, body: object) => Promise<void>} */
  async #submit(route, body) {
    try {
      const { version } = await this.#request("POST", route, body);
      if (version > this.game.version) await this.#follower.refresh();
    } catch (error) {
      const status = error instanceof ServerError && error.status;
      if (status === 409) await this.#follower.refresh();
      if (status === 401 || status === 403) await this.#confirmSeats();
      throw error;
    }
  }

  /** @param {Promise<unknown>} request */
  async #changeSeats(request) {
    try {
      await request;
    } finally {
      await Promise.all([this.#follower.refresh(), this.#confirmSeats()]);
    }
  }

  async #confirmSeats() {
    await this.#seats.confirm(loginSeats(this.game) > 0);
    this.#seatsChanged();
  }

  /** @param {boolean} wasLost */
  #opened(wasLost) {
    this.#greet();
    // The seats may have changed hands, and back to people, while the socket was down.
    if (wasLost) this.#confirmSeats();
    this.dispatchEvent(new Event("open"));
  }

  /** Shows the others that these seats are online. */
  #greet() {
    if (this.mine.length) this.send({ token: this.token });
  }

  #seatsChanged() {
    const seats = JSON.stringify([this.token, this.#seats.holding]);
    if (seats === this.#knownSeats) return;
    this.#knownSeats = seats;
    this.#greet();
    this.#notify();
  }

  /** @param {RoomGame} before */
  #gameChanged(before) {
    const { seats } = this.game;
    /** @param {Color} color */
    const isGone = (color) =>
      seats[color]?.kind !== "human" || (before.seats[color]?.online && !seats[color].online);
    // The server may have taken a seat. Another device may have left one, taken one back, or
    // replaced the token, which shows as the seat going offline.
    const isBack = this.former.some((color) => seats[color]?.kind !== "computer");
    const mayBeOurs = isBack || loginSeats(this.game) > loginSeats(before);
    if (before !== this.game && (mayBeOurs || this.mine.some(isGone))) this.#confirmSeats();
    this.#notify();
    if (this.refusal?.reason === "no_such_game") this.close();
  }

  #notify() {
    const { signal } = this.#closing;
    if (!signal.aborted) this.dispatchEvent(new Event("change"));
    if (!this.myTurn) this.#announced = -1;
    if (signal.aborted || !this.myTurn || this.#announced === this.game.version) return;
    this.#announced = this.game.version;
    this.dispatchEvent(new Event("turn"));
  }
}
