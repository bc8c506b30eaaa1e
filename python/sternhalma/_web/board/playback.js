// Brings the board to a point in the history, one animated move at a time.

import { motionAllowed, sleep } from "./elements.js";
import { between } from "./views.js";

// With more than a round of six to show, the board hurries; with more than two, it leaps.
const HURRY_BEYOND = 6;
const LEAP_BEYOND = 12;
const PAUSE_MS = 220;

const isMove = ({ path }) => path.length > 0;

export class Playback {
  /** The plies that the board shows as played. */
  shown;
  moving = false;
  /** Resolves when the board has come to rest. */
  settled = Promise.resolve();
  #drawing;
  #goal;
  #onStep;
  #stopped = false;

  /** Sets a view up at once. */
  constructor(drawing, { pieces, history }, onStep) {
    this.#drawing = drawing;
    this.#onStep = onStep;
    this.shown = [...history];
    drawing.setUp(pieces);
    this.#showTrail();
  }

  /** Animates to the position after `plies`, or with `leap`, shows it at once. */
  seek(plies, { leap, unhurried }) {
    this.#goal = { plies, leap, unhurried };
    if (!this.moving && this.#remaining().distance) this.settled = this.#run();
  }

  stop() {
    this.#stopped = true;
  }

  #remaining() {
    const { back, forward } = between(this.shown, this.#goal.plies);
    return { back: back.length, forward, distance: back.length + forward.length };
  }

  async #run() {
    this.moving = true;
    // The caller must finish drawing before the first step is reported.
    await Promise.resolve();
    while (!this.#stopped && this.#remaining().distance) {
      const { back, forward, distance } = this.#remaining();
      const behind = this.#goal.unhurried ? 0 : distance;
      if (this.#goal.leap || behind > LEAP_BEYOND) this.#leap(back, forward);
      else if (back) await this.#takeBack();
      else await this.#advance(forward[0], behind > HURRY_BEYOND ? 0.4 : 1);
    }
    this.moving = false;
    if (!this.#stopped) this.#onStep();
  }

  #leap(back, forward) {
    const { pieces } = this.#drawing;
    for (let left = back; left > 0; left -= 1) pieces.shift(this.shown.pop().path.toReversed());
    for (const ply of forward) pieces.shift(ply.path);
    this.shown.push(...forward);
    this.#showTrail();
  }

  #showTrail() {
    this.#drawing.showTrail(this.shown.findLast(isMove));
  }

  /** Starts the animation first, because a listener for the step may set another view. */
  #travel(path, options) {
    const arrival = this.#drawing.pieces.travel(path, options);
    this.#onStep();
    return arrival;
  }

  async #takeBack() {
    const { path } = this.shown.pop();
    this.#showTrail();
    await this.#travel(path, { pace: 0.45, backwards: true });
  }

  async #advance(ply, pace) {
    this.shown.push(ply);
    this.#showTrail();
    await this.#travel(ply.path, { pace });
    // Computers answer at once, so without a pause their moves would run together.
    if (motionAllowed() && isMove(ply) && this.#remaining().distance) await sleep(PAUSE_MS * pace);
  }
}
