// A position. It holds only its FEN, so there is no WebAssembly memory to free.

import { IllegalMoveError, NotationError, SetupError } from "./errors.js";
import { rust } from "./module.js";
import { holeText, moveFromPath, moveText, rulesText, text, wholeNumber } from "./values.js";

const CHECKED = Symbol();

export class Position {
  #fen;

  constructor(fen, proof) {
    if (proof !== CHECKED) {
      throw new SetupError("make a Position with Position.start or Position.fromFen");
    }
    this.#fen = fen;
  }

  static start(players = 2, rules = "") {
    return new Position(rust().start(wholeNumber("players", players), rulesText(rules)), CHECKED);
  }

  static fromFen(fen) {
    return new Position(rust().readFen(text("a FEN", fen, NotationError)), CHECKED);
  }

  fen() {
    return this.#fen;
  }

  get turn() {
    return rust().turn(this.#fen);
  }

  get colors() {
    return rust().colors(this.#fen);
  }

  get rules() {
    return rust().rules(this.#fen);
  }

  get winner() {
    return rust().winner(this.#fen) ?? null;
  }

  get places() {
    return rust().places(this.#fen);
  }

  pieces(color) {
    return rust().pieces(this.#fen, text("a colour", color));
  }

  team(color) {
    return rust().team(this.#fen, text("a colour", color));
  }

  distance(color) {
    return rust().distance(this.#fen, text("a colour", color));
  }

  legalMoves() {
    return rust().legalPaths(this.#fen).map(moveFromPath);
  }

  isLegal(move) {
    try {
      this.play(move);
      return true;
    } catch (error) {
      if (error instanceof IllegalMoveError) return false;
      throw error;
    }
  }

  play(move) {
    return advance(this, move).position;
  }

  *jumpChains(origin) {
    const chains = new (rust().Chains)(this.#fen, holeText(origin));
    try {
      for (let chain = chains.nextChain(); chain; chain = chains.nextChain()) yield chain;
    } finally {
      chains.free();
    }
  }

  perft(depth) {
    return Number(rust().perft(this.#fen, wholeNumber("depth", depth)));
  }

  view() {
    return viewWith(this, this.legalMoves());
  }

  toJSON() {
    return this.view();
  }

  toString() {
    return this.#fen;
  }
}

/** The full path of a legal move, as text, and the position after it. */
export function advance(position, move) {
  const [path, fen] = rust().play(position.fen(), moveText(move));
  return { path, position: new Position(fen, CHECKED) };
}

export function viewWith(position, legalMoves) {
  return {
    fen: position.fen(),
    turn: position.turn,
    winner: position.winner,
    places: position.places,
    pieces: Object.fromEntries(position.colors.map((color) => [color, position.pieces(color)])),
    ...teamsView(position),
    legal_moves: legalMoves,
  };
}

function teamsView(position) {
  const { colors, turn } = position;
  if (position.team(turn).length === 1) return {};
  return {
    teams: colors.map((color) => position.team(color)).filter(([first], i) => first === colors[i]),
    finished: colors.filter((color) => !position.distance(color)),
  };
}

export function scoreView(position) {
  const distances = position.colors.map((color) => [color, position.distance(color)]);
  return { distances: Object.fromEntries(distances), nearest: rust().nearest(position.fen()) };
}

export function geometry(given) {
  const rules = rulesText(given);
  const hole = (name) => {
    const [q, r] = rust().axial(name);
    const corner = rust().corner(rules, name) ?? null;
    const neighbors = rust().neighbors(rules, name);
    return { name, q, r, x: q + r / 2, y: (r * Math.sqrt(3)) / 2, corner, neighbors };
  };
  const camps = (color) => [
    color,
    { home: rust().home(rules, color), target: rust().target(rules, color) },
  ];
  return {
    holes: rust().holes(rules).map(hole),
    colors: Object.fromEntries(rust().seats(rules).map(camps)),
  };
}
