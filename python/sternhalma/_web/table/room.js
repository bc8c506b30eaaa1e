// What the game screen asks of a game, wherever it is kept.

import { isUnasked } from "./places.js";

/**
 * A backend's room adds `play`, `undo`, `hint`, `record`, `review`, `resign` and `rematch`.
 * One with seats for other devices adds `claim`, `free` and `seatComputer`.
 */
export class Room {
  /** The API's game, with its history; `null` until it has arrived. */
  game = null;
  /** The colours that this browser moves. */
  mine = [];
  lost = false;

  constructor(id) {
    this.id = id;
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
    const hasLeaver = Object.values(this.game.seats).some(({ departure }) => departure);
    return !hasLeaver && this.holdsEveryHumanSeat && this.game.history.some(mine);
  }

  get canReview() {
    const { termination, history } = this.game;
    return Boolean(termination) && history.some((_, index) => !isUnasked(this.game, index));
  }
}
