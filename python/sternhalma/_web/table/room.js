// What the game screen asks of a game, wherever it is kept.

export const HINT_SECONDS = 0.5;
/** The level of a computer that takes over a person's seat. */
export const STAND_IN_LEVEL = 3;

/** The colours that are placed after this many plies, in order. A placed colour moves no more. */
export function placesAfter({ rules, places, history }, plies) {
  if (!rules.includes("play_on")) return [];
  const later = history.slice(plies).filter(({ path }) => path.length);
  const movers = new Set(later.map(({ color }) => color));
  const racing = places.findIndex((color) => movers.has(color));
  return racing < 0 ? places : places.slice(0, racing);
}

/** Whether the ply at this index of the history is the pass of a colour that had finished. */
export function isAutoPass(game, index) {
  const ply = game.history[index];
  if (ply?.path.length !== 0) return false;
  if (!game.finished?.includes(ply.color)) return placesAfter(game, index).includes(ply.color);
  return !game.history.slice(index).some(({ color, path }) => color === ply.color && path.length);
}

/** The teams in turn order. Without teams, each colour is one. */
export const sidesOf = ({ teams, pieces }) => teams ?? Object.keys(pieces).map((color) => [color]);

/**
 * A backend's room adds `play`, `undo`, `hint`, `record`, `resign`, `rematch` and `canRematch`.
 * One with a server adds `abort`, `review`, `claim`, `free`, `seatComputer`, `handOver`,
 * `replaceToken` and the clocks.
 */
export class Room {
  /** The API's game, with its history; `null` until it has arrived. */
  game = null;
  /** The colours that this browser moves. */
  mine = [];
  /** The colours that computers play in this browser's place. */
  former = [];
  /** Whether the connection to the server is down. */
  lost = false;
  /** Whether people at other devices can take part. */
  hasServer = false;

  /** `listeners` has `onChange`, `onMissing` and `onNotice`, and a `signal` that closes it. */
  constructor(id, listeners) {
    this.id = id;
    this.listeners = listeners;
  }

  get colors() {
    return Object.keys(this.game.seats);
  }

  /** A colour and its partners. */
  team(color) {
    return sidesOf(this.game).find((team) => team.includes(color)) ?? [];
  }

  /** Whether this browser plays for this colour's team, and for no other. */
  isOwnSide(color) {
    return this.mine.length > 0 && this.mine.every((own) => this.team(color).includes(own));
  }

  get freeSeats() {
    return this.colors.filter((color) => this.game.seats[color].kind === "free");
  }

  /** The seats that a computer got after a long wait, and that this browser can take back. */
  get replacedSeats() {
    const { seats, termination } = this.game;
    return termination ? [] : this.former.filter((color) => seats[color].departure === "patience");
  }

  get myTurn() {
    const { termination, turn, places, finished = places } = this.game;
    return !termination && this.mine.includes(turn) && !finished.includes(turn);
  }

  get holdsEveryHumanSeat() {
    const { seats } = this.game;
    return this.colors.every((c) => seats[c].kind === "computer" || this.mine.includes(c));
  }

  /** The index in the history of the last ply that someone here chose, or -1. */
  get lastOwnPly() {
    const mine = ({ color }, index) => this.mine.includes(color) && !isAutoPass(this.game, index);
    return this.game.history.findLastIndex(mine);
  }

  get canUndo() {
    const hasLeaver = Object.entries(this.game.seats).some(
      ([color, { departure }]) =>
        departure && !(departure === "withdrawal" && this.former.includes(color)),
    );
    return !hasLeaver && this.holdsEveryHumanSeat && this.lastOwnPly >= 0;
  }

  /** The colour whose clock runs, if any. */
  get runningClock() {
    return this.game.clock_running ? this.game.turn : null;
  }

  /** The seconds on a colour's clock, or `null` without clocks. */
  timeLeft(_color) {
    return null;
  }

  /** The seconds until the mover's seat may be given to a computer, or `null` if it may not. */
  get patienceLeft() {
    return null;
  }

  /** Whether someone else has had the move for so long that a computer may take the seat. */
  get isOverdue() {
    return this.mine.length > 0 && !this.myTurn && this.patienceLeft === 0;
  }

  get canReview() {
    const { termination, history } = this.game;
    const hasMoves = history.some((_, index) => !isAutoPass(this.game, index));
    return this.hasServer && Boolean(termination) && hasMoves;
  }
}
