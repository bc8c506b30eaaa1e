// A game: a start position, the plies played from it, and how it ended.

import { IllegalMoveError, SetupError } from "./errors.js";
import { rust } from "./module.js";
import { advance, Position, scoreView, viewWith } from "./position.js";
import { ccnText } from "./record.js";
import { brief, inRange, moveFromPath, options, rulesText, text } from "./values.js";

const MAX_PLIES = 2 ** 31 - 1;
const CONCESSIONS = ["resignation", "forfeit"];
// A view that lacks one of the first is refused. Only some games have the others.
const REQUIRED = { plies: null, fen: null, termination: null, winner: null };
const OPTIONAL = { teams: null, finished: null, distances: null, nearest: null };

export class Game {
  #start;
  #maxPlies;
  #atLimit;
  /** For each ply its colour, its path as text, and the position after it. */
  #played = [];
  #undone = [];
  /** How the game stands, as Rust gave it. It is `null` after a change, until it is next read. */
  #state = null;

  constructor(settings) {
    const names = ["players", "rules", "start", "maxPlies", "atLimit"];
    const { players, rules, start, maxPlies, atLimit } = options("Game", settings, names);
    this.#start = startPosition(players, rules, start);
    this.#maxPlies = maxPlies === undefined ? null : inRange("maxPlies", maxPlies, 1, MAX_PLIES);
    this.#atLimit = text("atLimit", atLimit ?? "truncate");
    this.#state = this.#judge();
  }

  static fromView(view) {
    if (!Array.isArray(view?.history)) {
      throw new SetupError(
        `fromView takes the view of a game, with its history, not ${brief(view)}`,
      );
    }
    const start = Position.fromFen(view.start);
    const game = new Game({ start, maxPlies: view.max_plies, atLimit: view.at_limit });
    for (const [index, given] of view.history.entries()) {
      const { color, move } = game.play(given);
      checkAgrees(`history[${index}].`, given, { color, move });
    }
    if (CONCESSIONS.includes(view.termination) && !game.isOver) {
      // An old view may not say who conceded.
      const color = view.conceded_by == null ? null : text("a colour", view.conceded_by);
      const winner = typeof view.winner === "string" ? text("a colour", view.winner) : null;
      game.#state = game.#judge(view.termination, color, winner);
    }
    // Only a room can be aborted. Its game is an unfinished one.
    const isAborted = view.termination === "aborted";
    const ending = isAborted ? { termination: null, legal_moves: undefined } : {};
    const { start: _start, history: _history, ...found } = game.view();
    const given = { ...REQUIRED, ...view, ...ending, conceded_by: view.conceded_by ?? undefined };
    checkAgrees("", given, { ...REQUIRED, ...OPTIONAL, ...found });
    return game;
  }

  get start() {
    return this.#start;
  }

  get position() {
    return this.#played.at(-1)?.position ?? this.#start;
  }

  get positions() {
    return [this.#start, ...this.#played.map(({ position }) => position)];
  }

  get history() {
    return this.#played.map(ply);
  }

  get maxPlies() {
    return this.#maxPlies;
  }

  get atLimit() {
    return this.#atLimit;
  }

  get turn() {
    return this.position.turn;
  }

  get winner() {
    return this.#current.winner;
  }

  get concededBy() {
    return this.#current.concededBy;
  }

  get places() {
    return [...this.#current.places];
  }

  get termination() {
    return this.#current.termination;
  }

  get isAutoPass() {
    return this.#current.autoPass !== null;
  }

  get isOver() {
    return this.termination !== null;
  }

  legalMoves() {
    return this.isOver ? [] : this.position.legalMoves();
  }

  play(move) {
    refuseIfOver(this, "no move can be played");
    this.#played.push({ color: this.turn, ...advance(this.position, move) });
    this.#undone = [];
    this.#state = null;
    return ply(this.#played.at(-1));
  }

  undo() {
    if (!this.#played.length) throw new SetupError("there is no ply to undo");
    this.#undone.push(this.#played.pop());
    this.#state = null;
    return ply(this.#undone.at(-1));
  }

  redo() {
    if (!this.#undone.length) throw new SetupError("there is no ply to redo");
    this.#played.push(this.#undone.pop());
    this.#state = null;
    return ply(this.#played.at(-1));
  }

  concede(color, termination = "resignation") {
    const state = this.#judge(text("termination", termination), text("a colour", color));
    refuseIfOver(this, `${color} cannot concede`);
    this.#state = state;
    this.#undone = [];
  }

  view() {
    return {
      ...viewWith(this.position, this.legalMoves()),
      winner: this.winner,
      places: this.places,
      termination: this.termination,
      conceded_by: this.concededBy,
      plies: this.#played.length,
      start: this.#start.fen(),
      rules: this.#start.rules.split(",").filter(Boolean),
      max_plies: this.#maxPlies,
      at_limit: this.#atLimit,
      ...(this.#atLimit === "score" ? scoreView(this.position) : {}),
      history: this.history,
    };
  }

  toJSON() {
    return this.view();
  }

  record(tags = {}) {
    return ccnText(this, tags);
  }

  get #current() {
    this.#state ??= this.#judge();
    return this.#state;
  }

  #judge(...concession) {
    const [fen, plies] = [this.position.fen(), this.#played.length];
    const fields = rust().gameState(fen, plies, this.#maxPlies, this.#atLimit, ...concession);
    const [termination, winner, concededBy, autoPass, ...places] = fields.map((x) => x || null);
    return { termination, winner, concededBy, autoPass, places };
  }
}

export function refuseIfOver(game, refused) {
  if (game.isOver) {
    throw new IllegalMoveError(`${refused}: the game is over (${game.termination})`, "game_over");
  }
}

/** Refuses a field that is given, and differs from what the history makes of it. */
function checkAgrees(place, given, found) {
  for (const [key, value] of Object.entries(found)) {
    if (given[key] === undefined || isSame(given[key], value)) continue;
    const name = `the view's ${place}${key}`;
    throw new SetupError(
      value instanceof Object
        ? `${name} disagrees with its history`
        : `${name} is ${brief(given[key])}, but its history gives ${value}`,
    );
  }
}

/** Whether two JSON values are equal, in whatever order a store has put their keys. */
function isSame(given, found) {
  if (!(found instanceof Object) || typeof given !== "object" || !given) return given === found;
  const keys = Object.keys(found);
  const hasSameKind = Array.isArray(given) === Array.isArray(found);
  const hasSameSize = hasSameKind && Object.keys(given).length === keys.length;
  return hasSameSize && keys.every((key) => isSame(given[key], found[key]));
}

function ply({ color, path }) {
  return { color, ...moveFromPath(path) };
}

function startPosition(players, rules, start) {
  if (start === undefined) return Position.start(players, rules);
  if (!(start instanceof Position)) {
    throw new SetupError(`start must be a Position, not ${brief(start)}; see Position.fromFen`);
  }
  const colors = start.colors.length;
  if (players !== undefined && players !== colors) {
    throw new SetupError(`players is ${brief(players)}, but start has ${colors} colours`);
  }
  const wanted = rules === undefined ? start.rules : rust().readRules(rulesText(rules));
  if (wanted !== start.rules) {
    throw new SetupError(
      `rules is ${wanted || "standard"}, but start has ${start.rules || "standard"}`,
    );
  }
  return start;
}
