// The computer player.

import { IllegalMoveError, SetupError } from "./errors.js";
import { Game, refuseIfOver } from "./game.js";
import { rust } from "./module.js";
import { advance, Position } from "./position.js";
import { brief, inRange, moveFromPath, options, wholeNumber } from "./values.js";

const MAX_HASH_MB = 256;
const MAX_TABLES = 6;
const MAX_SECONDS = 365 * 86_400;
const MAX_U32 = 2 ** 32 - 1;
const LIMITS = ["level", "depth", "nodes", "time", "seed", "moves"];

/**
 * The hash tables of the engines that searched last, the latest at the end.
 *
 * No finalizer runs inside a loop, so one that makes engines would soon fill the module's memory.
 */
const searchers = new Map();

export class Engine {
  #hashMb;

  constructor(settings) {
    const { hashMb = 16 } = options("Engine", settings, ["hashMb"]);
    this.#hashMb = inRange("hashMb", hashMb, 1, MAX_HASH_MB);
  }

  search(subject, limits) {
    const position = positionToSearch(subject);
    const { level, depth, nodes, time, seed, moves } = options("search", limits, LIMITS);
    const isScored = subject instanceof Game && subject.atLimit === "score";
    const pliesLeft = isScored
      ? Math.min(subject.maxPlies - subject.history.length, MAX_U32)
      : null;
    const freshSeed = level === undefined ? undefined : Math.floor(Math.random() * 2 ** 53);
    const checked = [
      optional("level", level, wholeNumber),
      optional("depth", depth, wholeNumber),
      optional("nodes", nodes, u64),
      optional("time", time, microseconds),
      optional("seed", seed ?? freshSeed, u64),
      moves === undefined ? [] : legalMoves(position, moves),
    ];
    const found = this.#searcher().search(position.fen(), pliesLeft, ...checked);
    const analysis = {
      ...moveFromPath(found.path),
      score: found.score,
      win_in: found.win_in ?? null,
      depth: found.depth,
      nodes: Number(found.nodes),
      pv: found.pv,
    };
    found.free();
    return analysis;
  }

  clear() {
    searchers.get(this)?.clear();
  }

  #searcher() {
    if (!searchers.has(this) && searchers.size === MAX_TABLES) {
      const [[oldest, itsSearcher]] = searchers;
      searchers.delete(oldest);
      itsSearcher.free();
    }
    const searcher = searchers.get(this) ?? new (rust().Searcher)(this.#hashMb);
    searchers.delete(this);
    searchers.set(this, searcher);
    return searcher;
  }
}

function optional(name, value, check) {
  return value === undefined ? undefined : check(name, value);
}

/** A number for Rust's `u64`. Only a bigint holds all of those. */
function u64(name, value) {
  if (typeof value !== "bigint") return BigInt(wholeNumber(name, value, Number.MAX_SAFE_INTEGER));
  if (value === BigInt.asUintN(64, value)) return value;
  throw new SetupError(`${name} must be from 0 to 2n ** 64n - 1n`);
}

function microseconds(name, seconds) {
  if (typeof seconds === "number" && seconds > 0 && seconds <= MAX_SECONDS) {
    return BigInt(Math.ceil(seconds * 1e6));
  }
  throw new SetupError(`${name} must be seconds, over 0 and at most a year, not ${brief(seconds)}`);
}

/** The moves to search. One that is illegal throws as it would in `play`. */
function legalMoves(position, moves) {
  if (!Array.isArray(moves))
    throw new SetupError(`moves takes a list of moves, not ${brief(moves)}`);
  if (!moves.length) throw new SetupError("moves is empty, which leaves nothing to search");
  const legal = new Set();
  for (const move of moves) legal.add(moveFromPath(advance(position, move).path).move);
  return [...legal];
}

function positionToSearch(subject) {
  if (subject instanceof Game) {
    refuseIfOver(subject, "there is nothing to search");
    return subject.position;
  }
  if (!(subject instanceof Position)) {
    throw new SetupError(
      `search takes a Position or a Game, not ${brief(subject)}; see Position.fromFen`,
    );
  }
  if (subject.winner) {
    throw new IllegalMoveError(
      `there is nothing to search: ${subject.winner} has won`,
      "game_over",
    );
  }
  return subject;
}
