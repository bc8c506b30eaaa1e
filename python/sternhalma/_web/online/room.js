// A game on the server as the game screen wants it. The client does the work.

import { sleep } from "../page/dom.js";
import { rememberProgress } from "../page/recent.js";
import { recall, remember } from "../page/storage.js";
import { Room as Client } from "../sternhalma-client.js";
import { HINT_SECONDS, Room } from "../table/room.js";

/** How long a person may keep the move, with no clock running, before a computer can take over. */
const PATIENCE_SECONDS = 120;
const RETRY_MS = 1000;

/** Creates a game, claims the seats that `namesOf` gives for it, and returns its id. */
async function create(setup, namesOf) {
  const client = await Client.create({ ...setup, patience: PATIENCE_SECONDS });
  client.close();
  try {
    for (const [color, name] of namesOf(client.game)) await client.join({ color, name });
  } catch (error) {
    // The record's game is over, or a computer has won with its first move.
    if (error.reason !== "game_over") throw error;
  }
  return client.id;
}

/** Claims each colour of `names` under its name. */
export function createRoom(setup, names) {
  return create(setup, () => Object.entries(names)).catch((error) => {
    if (error.reason !== "ply_limit" || !setup.max_plies) throw error;
    // This server's own limit is lower, so the game is scored there.
    return createRoom({ ...setup, max_plies: null }, names);
  });
}

/** A record's game that is not over goes on at this device. */
export const loadRoom = (record) =>
  create({ record }, ({ seats, termination }) =>
    termination ? [] : Object.keys(seats).map((color) => [color, ""]),
  );

export class OnlineRoom extends Room {
  hasServer = true;
  /** The client's `Room`. It is there once `game` is. */
  client = null;
  /** Why the site refuses to send the game. */
  refusal = null;

  /** The `code` of a link brings its seats to this browser. */
  constructor(id, { code, ...listeners }) {
    super(id, listeners);
    this.#open(code);
  }

  async #open(code) {
    const { signal, onNotice } = this.listeners;
    while (!this.client && !signal.aborted) {
      try {
        this.client = await Client.open(this.id);
      } catch (error) {
        this.#report(false, error);
        await sleep(RETRY_MS);
      }
    }
    if (signal.aborted) return this.client?.close();
    signal.addEventListener("abort", () => this.client.close());
    if (code) {
      const spent = "This link is used up or too old. Make a new one on your other device.";
      await this.client.redeem(code).catch(({ reason, message }) => {
        onNotice(["wrong_code", "wrong_token"].includes(reason) ? spent : message);
      });
    }
    this.client.addEventListener("change", () => this.#update());
    this.#update();
  }

  #update() {
    const { game, mine, former, connected, refusal } = this.client;
    Object.assign(this, { game, mine, former });
    if (this.client.token) rememberProgress(this.id, game);
    this.#report(connected, refusal);
  }

  #report(connected, error) {
    this.lost = !connected;
    this.refusal = error?.reason === "not_authorized" ? error.message : null;
    if (error?.reason !== "no_such_game") return this.listeners.onChange();
    // The token is kept: the server may only have been started on another file.
    if (recall(this.id).seen) remember(this.id, { seen: null });
    this.listeners.onMissing("This server has no such game. Check the link, or start a new one.");
  }

  get canRematch() {
    return Boolean(this.client.token);
  }

  get patienceLeft() {
    return this.client.patienceLeft;
  }

  timeLeft = (color) => this.client.timeLeft(color);
  claim = (color, name) => this.client.join({ color, name });
  play = (move) => this.client.play(move);
  undo = () => this.client.undo();
  abort = () => this.client.abort();
  resign = (color) => this.client.resign(color);
  free = (color) => this.client.free(color);
  seatComputer = (color, level) => this.client.seatComputer(color, level);
  handOver = () => this.client.handOver();
  replaceToken = () => this.client.replaceToken();
  hint = () => this.client.hint(HINT_SECONDS);
  review = () => this.client.review();
  record = () => this.client.record();

  async rematch(options) {
    const id = await this.client.rematch(options);
    const { follow } = recall(this.id);
    if (follow !== undefined) remember(id, { follow });
    return id;
  }
}
