// Brings the board to a point in the history, one animated move at a time.

import { motionAllowed } from "./dom.js";

// With more than a round of six to show, the board hurries; with more than two, it leaps.
const HURRY_BEYOND = 6;
const LEAP_BEYOND = 12;
const PAUSE_MS = 220;

const same = (a, b) => a.color === b.color && a.path.join() === b.path.join();

const moves = ({ path }) => path.length > 0;

export class Playback {
  /** The plies that the board shows as played. */
  shown;
  moving = false;
  #board;
  #goal;
  #onStep;
  #signal;
  #unhurried;

  constructor(board, game, { onStep, signal }) {
    this.#board = board;
    this.#onStep = onStep;
    this.#signal = signal;
    // Computers alone would finish before anyone saw a move, and nobody waits for their turn.
    this.#unhurried = Object.values(game.seats).every(({ kind }) => kind === "computer");
    this.shown = [...game.history];
    board.setUp(game.pieces);
    this.#showTrail();
  }

  /** Heads for the position after `plies`, or leaps there. */
  seek(plies, { leap = false } = {}) {
    this.#goal = { plies, leap };
    if (!this.moving && this.#remaining().distance) this.#run();
  }

  #remaining() {
    const { plies } = this.#goal;
    let shared = 0;
    const limit = Math.min(plies.length, this.shown.length);
    while (shared < limit && same(plies[shared], this.shown[shared])) shared += 1;
    const [back, forward] = [this.shown.length - shared, plies.slice(shared)];
    return { back, forward, distance: back + forward.length };
  }

  async #run() {
    this.moving = true;
    // Lets the caller finish drawing before the first step is reported.
    await Promise.resolve();
    while (!this.#signal.aborted && this.#remaining().distance) {
      const { back, forward, distance } = this.#remaining();
      const behind = this.#unhurried ? 0 : distance;
      if (this.#goal.leap || behind > LEAP_BEYOND) this.#leap(back, forward);
      else if (back) await this.#takeBack();
      else await this.#advance(forward[0], behind > HURRY_BEYOND ? 0.4 : 1);
    }
    this.moving = false;
    if (!this.#signal.aborted) this.#onStep();
  }

  #leap(back, forward) {
    const { pieces } = this.#board;
    for (let left = back; left > 0; left -= 1) pieces.shift(this.shown.pop().path.toReversed());
    for (const ply of forward) pieces.shift(ply.path);
    this.shown.push(...forward);
    this.#showTrail();
  }

  #showTrail() {
    this.#board.showTrail(this.shown.findLast(moves));
  }

  async #takeBack() {
    const { path } = this.shown.pop();
    this.#showTrail();
    this.#onStep();
    await this.#board.pieces.travel(path, { pace: 0.45, backwards: true });
  }

  async #advance(ply, pace) {
    this.shown.push(ply);
    this.#showTrail();
    this.#onStep();
    await this.#board.pieces.travel(ply.path, { pace });
    // Computers answer at once; a breath between moves keeps them apart for the eye.
    if (motionAllowed() && moves(ply) && this.#remaining().distance) {
      await new Promise((resolve) => setTimeout(resolve, PAUSE_MS * pace));
    }
  }
}
