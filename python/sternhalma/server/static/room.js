// One game on the server, kept up to date, and the seats that this browser holds in it.

import { api } from "./api.js";
import { connect } from "./connection.js";
import { isUnasked } from "./places.js";
import { recall, remember, watch } from "./storage.js";

const CHECK_EVERY_MS = 20_000;
const MOVE_RETRIES_MS = [300, 1000, 2500];

async function claimSeat(id, color) {
  const { token, colors } = await api.claim(id, color, recall(id).token);
  remember(id, { token, colors });
}

/**
 * Creates a game and claims this browser's seats; returns its id.
 * `seats` maps each colour to "here", "online" or a computer's level.
 */
export async function createRoom(start, seats) {
  const entries = Object.entries(seats);
  const computers = Object.fromEntries(entries.filter(([, seat]) => Number.isInteger(seat)));
  const { id } = await api.create({ ...start, computers });
  for (const [color, seat] of entries) {
    if (seat === "here") await claimSeat(id, color);
  }
  return id;
}

export class Room {
  /** The API's game, with its history; `null` until it has arrived. */
  game = null;
  /** The colours that this browser moves. */
  mine = [];
  lost = false;
  #onChange;
  #onMissing;
  #signal;
  #reconnect;

  constructor(id, { onChange, onMissing, signal }) {
    this.id = id;
    this.#onChange = onChange;
    this.#onMissing = onMissing;
    this.#signal = signal;
    this.mine = recall(id).colors ?? [];
    this.#reconnect = connect(id, {
      signal,
      onEvent: (message) => this.#receive(message),
      onLost: () => {
        this.lost = true;
        this.#changed();
        // Some proxies pass no sockets. The game then goes on at the pace of the retries.
        this.#refresh();
      },
    });
    const timer = setInterval(() => this.#checkSocket(), CHECK_EVERY_MS);
    signal.addEventListener("abort", () => clearInterval(timer));
    watch(id, () => this.#seatsChanged(), signal);
    this.#confirmSeats();
  }

  get colors() {
    return Object.keys(this.game.seats);
  }

  get freeSeats() {
    return this.colors.filter((color) => this.game.seats[color].kind === "free");
  }

  get myTurn() {
    const { termination, turn, places } = this.game;
    return !termination && this.mine.includes(turn) && !places.includes(turn);
  }

  get holdsEveryHumanSeat() {
    const { seats } = this.game;
    return this.colors.every((c) => seats[c].kind === "computer" || this.mine.includes(c));
  }

  get canUndo() {
    const mine = ({ color }, index) => this.mine.includes(color) && !isUnasked(this.game, index);
    return this.holdsEveryHumanSeat && this.game.history.some(mine);
  }

  /** The seats as `createRoom` takes them. */
  get seating() {
    const seat = (color) =>
      this.game.seats[color].level ?? (this.mine.includes(color) ? "here" : "online");
    return Object.fromEntries(this.colors.map((color) => [color, seat(color)]));
  }

  async claim(color) {
    await claimSeat(this.id, color);
    this.game.seats[color].kind = "human";
    this.#seatsChanged();
  }

  /** Plays a path or a text. The server plays a move once, however often it is sent. */
  async play(move) {
    const body = { move, version: this.game.version };
    for (const delay of [...MOVE_RETRIES_MS, null]) {
      try {
        return await this.#submit(api.move, body);
      } catch (error) {
        if (error.status !== 0 || delay === null) throw error;
        await new Promise((resolve) => setTimeout(resolve, delay));
      }
    }
  }

  undo() {
    return this.#submit(api.undo, { version: this.game.version });
  }

  async #submit(route, body) {
    try {
      const { version } = await route(this.id, body, recall(this.id).token);
      if (version > this.game.version) await this.#refresh();
    } catch (error) {
      if (error.status === 409) await this.#refresh();
      if (error.status === 401 || error.status === 403) await this.#confirmSeats();
      throw error;
    }
  }

  #receive({ event, game, state, ply, problem }) {
    if (event === "game") {
      this.lost = false;
      this.#adopt(game);
    } else if (event === "problem") {
      if (problem.reason === "no_such_game") this.#missing();
    } else if (event === "seat") {
      this.#adopt({ ...this.game, seats: state.seats });
    } else if (state?.version > this.game.version) {
      const kept = this.game.history;
      const history = event === "move" ? [...kept, ply] : kept.slice(0, state.plies);
      this.#adopt({ ...this.game, ...state, history });
    }
  }

  #adopt(game) {
    this.game = game;
    if (this.mine.length) {
      const { plies, termination } = game;
      remember(this.id, { seen: Date.now(), players: this.colors.length, plies, termination });
    }
    this.#changed();
  }

  /** Fetches the game; returns whether the socket had fallen behind. */
  async #refresh() {
    try {
      const game = await api.game(this.id);
      const behind = !this.game || game.version > this.game.version;
      if (behind || (this.lost && game.version === this.game.version)) this.#adopt(game);
      return behind;
    } catch (error) {
      if (error.reason === "no_such_game") this.#missing();
      return false;
    }
  }

  async #checkSocket() {
    const waiting = !this.game || !(this.myTurn || this.game.termination);
    if (waiting && !document.hidden && (await this.#refresh())) this.#reconnect();
  }

  async #confirmSeats() {
    const { token } = recall(this.id);
    if (!token) return;
    try {
      remember(this.id, { colors: (await api.heldSeats(this.id, token)).colors });
    } catch (error) {
      // Only the server's word costs a seat, never a failed request.
      if (error.reason === "wrong_token") remember(this.id, { token: null, colors: [] });
    }
    this.#seatsChanged();
  }

  #seatsChanged() {
    const colors = recall(this.id).colors ?? [];
    if (colors.join() === this.mine.join()) return;
    this.mine = colors;
    if (this.game) this.#adopt(this.game);
  }

  #changed() {
    if (!this.#signal.aborted) this.#onChange();
  }

  #missing() {
    if (this.#signal.aborted) return;
    // The token is kept: the server may only have been started on another file.
    if (this.mine.length) remember(this.id, { seen: null });
    this.#onMissing();
  }
}
