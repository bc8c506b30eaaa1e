// One game on the server, kept up to date, and the seats that this browser holds in it.

import { sleep } from "../page/dom.js";
import { recall, remember, rememberProgress, watch } from "../page/storage.js";
import { HINT_SECONDS, Room } from "../table/room.js";
import { api, connect, explain } from "./api.js";
import {
  claimSeat,
  followRematch,
  redeemCode,
  replaceToken,
  resolvePendingToken,
  seatsOf,
} from "./joining.js";

const CHECK_EVERY_MS = 20_000;
const MOVE_RETRIES_MS = [300, 1000, 2500];

// The server's times are durations, so the device's own date and time never matter.
const secondsSince = (time) => (performance.now() - time) / 1000;

/** What can change while the version stays as it is, apart from clocks and who is online. */
const unversionedState = ({ termination, seats, rematch }) =>
  JSON.stringify([termination, rematch, Object.values(seats).map(({ kind }) => kind)]);

export class OnlineRoom extends Room {
  hasServer = true;
  #socket;
  #receivedAt;
  /** Counts the requests for this browser's seats, so that only the latest answer is used. */
  #seatRequests = 0;
  /** The token that was last sent on the socket. */
  #identifiedAs = null;
  /** Why the site refuses the socket, and why it refuses to send the game. */
  #refusals = { socket: null, game: null };

  /** The `code` of a link brings its seats to this browser. */
  constructor(id, { code, ...listeners }) {
    super(id, listeners);
    const { signal, onNotice } = listeners;
    this.#recallSeats();
    this.#socket = connect(id, {
      signal,
      onEvent: (message) => this.#receive(message),
      onLost: () => {
        this.lost = true;
        this.listeners.onChange();
        // Some proxies pass no sockets. The game then goes on at the pace of the retries.
        this.#refresh();
      },
    });
    const timer = setInterval(() => this.#checkSocket(), CHECK_EVERY_MS);
    signal.addEventListener("abort", () => clearInterval(timer));
    watch(id, () => this.#seatsChanged(), signal);
    const arrival = code ? redeemCode(id, code) : Promise.resolve();
    arrival
      .catch((error) => onNotice(error.message))
      .then(() => {
        this.#seatsChanged();
        this.#confirmSeats();
      });
  }

  get refusal() {
    return this.#refusals.game ?? this.#refusals.socket;
  }

  /** The secret of the seats that this browser holds or has held. */
  get token() {
    return recall(this.id).token;
  }

  get canRematch() {
    return Boolean(this.token);
  }

  timeLeft(color) {
    const reported = this.game.seats[color].time_left;
    if (reported === null || color !== this.runningClock) return reported;
    return Math.max(0, reported - secondsSince(this.#receivedAt));
  }

  get patienceLeft() {
    const { patience_left: left, turn, seats } = this.game;
    if (left === null || seats[turn].kind !== "human") return null;
    return Math.max(0, left - secondsSince(this.#receivedAt));
  }

  async claim(color, name) {
    try {
      await claimSeat(this.id, color, name);
    } catch (error) {
      // It may be only the answer that was lost.
      await this.#confirmSeats();
      if (!this.mine.includes(color)) throw error;
    }
    this.#seatRequests += 1;
    this.game.seats[color].kind = "human";
    this.#seatsChanged();
  }

  resign(color) {
    return this.#changeSeat(api.resign(this.id, color, this.token));
  }

  free(color) {
    return this.#changeSeat(api.free(this.id, color, this.token));
  }

  seatComputer(color, level) {
    return this.#changeSeat(api.computer(this.id, color, { level }, this.token));
  }

  /** A code that brings this browser's seats to another device. */
  async handOver() {
    return (await api.handOver(this.id, this.token)).code;
  }

  /** Takes this browser's seats from every other device. */
  replaceToken() {
    return this.#changeSeat(replaceToken(this.id));
  }

  /** Asks for the next game, and gives its id. */
  async rematch() {
    return followRematch(this.id, (await api.rematch(this.id, this.token)).id);
  }

  /** Joins a rematch that another player asked for. Unlike `rematch`, this starts no clock. */
  followRematch() {
    return followRematch(this.id, this.game.rematch);
  }

  /** The path of a good move. */
  async hint() {
    return (await api.analysis(this.game.fen, HINT_SECONDS)).path;
  }

  /** For each ply of the finished game `{best, loss, lead}`, where `best` is a path. */
  async review() {
    const { plies } = await api.review(this.id);
    return plies.map(({ best_path: best, loss, lead }) => ({ best, loss, lead }));
  }

  /** The game as a `.ccn` file. */
  record() {
    return api.record(this.id);
  }

  /** Plays a path or a text. The server plays a move once, however often it is sent. */
  async play(move) {
    const body = { move, version: this.game.version };
    for (const delay of [...MOVE_RETRIES_MS, null]) {
      try {
        return await this.#submit(api.move, body);
      } catch (error) {
        if (error.status !== 0 || delay === null) throw error;
        await sleep(delay);
      }
    }
  }

  undo() {
    return this.#submit(api.undo, { version: this.game.version });
  }

  async #submit(route, body) {
    try {
      const { version } = await route(this.id, body, this.token);
      if (version > this.game.version) await this.#refresh();
    } catch (error) {
      if (error.status === 409) await this.#refresh();
      if (error.status === 401 || error.status === 403) await this.#confirmSeats();
      throw error;
    }
  }

  async #changeSeat(request) {
    try {
      await request;
    } finally {
      await Promise.all([this.#refresh(), this.#confirmSeats()]);
    }
  }

  #receive({ event, game, state, ply, problem }) {
    if (event === "game") {
      const wasLost = this.lost;
      this.lost = false;
      this.#refusals = { socket: null, game: null };
      this.#adopt(game);
      this.#identify();
      // The seats may have changed hands, and back to people, while the socket was down.
      if (wasLost) this.#confirmSeats();
    } else if (event === "problem") {
      if (problem.reason === "no_such_game") this.#missing();
      this.#refusals.socket = problem.reason === "not_authorized" ? explain(problem) : null;
    } else if (event === "seat" || event === "rematch") {
      if (state.version === this.game.version) this.#adopt({ ...this.game, ...state });
    } else if (state?.version > this.game.version) {
      const kept = this.game.history;
      const history = event === "move" ? [...kept, ply] : kept.slice(0, state.plies);
      this.#adopt({ ...this.game, ...state, history });
    }
  }

  #adopt(game) {
    const wasOnline = (color) => this.game?.seats[color].online;
    const isGone = (color) =>
      game.seats[color].kind !== "human" || (wasOnline(color) && !game.seats[color].online);
    const isBack = (color) => game.seats[color].kind !== "computer";
    // The server may have taken a seat. Another device may have left one, taken one back, or
    // replaced the token, which shows as the seat going offline.
    if (this.mine.some(isGone) || this.former.some(isBack)) this.#confirmSeats();
    this.game = game;
    this.#receivedAt = performance.now();
    this.#rememberAndNotify();
  }

  #rememberAndNotify() {
    if (this.mine.length || this.former.length) rememberProgress(this.id, this.game);
    this.listeners.onChange();
  }

  /** Fetches the game; returns whether the socket had fallen behind. */
  async #refresh() {
    const known = this.game;
    try {
      const game = await api.game(this.id);
      this.#refusals.game = null;
      const isSameVersion = game.version === this.game?.version;
      // An event that came meanwhile may be newer than the answer, though of the same version.
      const isFresh = isSameVersion && this.game === known;
      const behind =
        !this.game ||
        game.version > this.game.version ||
        (isFresh && unversionedState(game) !== unversionedState(known));
      if (behind || (this.lost && isFresh)) this.#adopt(game);
      return behind;
    } catch (error) {
      if (error.reason === "no_such_game") this.#missing();
      if (error.reason === "not_authorized") {
        this.#refusals.game = error.message;
        this.listeners.onChange();
      }
      return false;
    }
  }

  async #checkSocket() {
    const waiting = !this.game || !(this.myTurn || this.game.termination);
    if (waiting && !document.hidden && (await this.#refresh())) this.#socket.reconnect();
  }

  async #confirmSeats() {
    this.#seatRequests += 1;
    const number = this.#seatRequests;
    let token;
    // A failed request must not drop a seat. Only an answer from the server does.
    const seats = await resolvePendingToken(this.id)
      .then(() => {
        token = this.token;
        return token && seatsOf(this.id, token);
      })
      .catch(() => null);
    if (!seats || number !== this.#seatRequests || token !== this.token) return;
    // A token that has held a seat is kept, since it can still ask for a rematch.
    remember(this.id, seats);
    this.#seatsChanged();
  }

  #recallSeats() {
    const { colors, former } = recall(this.id);
    [this.mine, this.former] = [colors ?? [], former ?? []];
  }

  #seatsChanged() {
    const seats = () => JSON.stringify([this.mine, this.former]);
    const before = seats();
    this.#recallSeats();
    if (seats() !== before || this.token !== this.#identifiedAs) this.#identify();
    if (seats() !== before && this.game) this.#rememberAndNotify();
  }

  #identify() {
    this.#identifiedAs = this.token;
    if (this.mine.length) this.#socket.identify(this.token);
  }

  #missing() {
    if (this.listeners.signal.aborted) return;
    // The token is kept: the server may only have been started on another file.
    if (this.mine.length) remember(this.id, { seen: null });
    this.listeners.onMissing("This server has no such game. Check the link, or start a new one.");
  }
}
