/**
 * Loads the WebAssembly module from an address or from its bytes, by default from
 * `sternhalma_bg.wasm` beside this file. Await it before anything else.
 */
export default function init(source?: URL | string | ArrayBuffer | ArrayBufferView): Promise<void>;

export type Color = "red" | "yellow" | "green" | "blue" | "purple" | "orange";

/** A row letter and a count from the left, such as `"c2"`. */
export type HoleName = string;

/** Words such as `"pairs,star73"`, in one text or in a list. */
export type Rules = string | readonly string[];

/** A hole's name, or its number from 0 to 120 in reading order. */
export type HoleLike = HoleName | number;

/** Text such as `"c2-e8"` or `"pass"`, the holes of a path, or anything that has such a path. */
export type MoveLike = string | readonly HoleLike[] | { readonly path: readonly HoleLike[] };

export type Concession = "resignation" | "forfeit";
export type Termination = "finished" | "truncated" | "adjudication" | Concession;

/** At its ply limit, a game either stops without a winner or is won by whoever is nearest. */
export type AtLimit = "truncate" | "score";

/** The first rule that a refused move breaks. */
export type Reason =
  | "game_over"
  | "pass_not_forced"
  | "no_piece"
  | "not_your_piece"
  | "off_board"
  | "revisit"
  | "occupied"
  | "step_in_chain"
  | "not_a_jump"
  | "unreachable"
  | "no_support"
  | "obstructed"
  | "target_lock"
  | "no_foreign_stops"
  | "finish_chains";

export interface Move {
  /** The origin and the destination, such as `"q1-m7"`, or `"pass"`. */
  move: string;
  /** The origin and every landing. It is empty for a pass. */
  path: HoleName[];
}

/** A move that was played, with the path that it really took. */
export interface Ply extends Move {
  color: Color;
}

export interface Hole {
  name: HoleName;
  /** The axial coordinate that grows to the right. */
  q: number;
  /** The axial coordinate that grows down. */
  r: number;
  /** For drawing: the centre is 0, and neighbours are 1 apart. */
  x: number;
  /** For drawing. It grows down. */
  y: number;
  /** The colour whose corner of the board it is in, whatever the camp. */
  corner: Color | null;
  neighbors: HoleName[];
}

export interface Geometry {
  /** In reading order. */
  holes: Hole[];
  colors: Partial<Record<Color, { home: HoleName[]; target: HoleName[] }>>;
}

/** The board that the rules choose, as `GET /v1/board` gives it. */
export function geometry(rules?: Rules): Geometry;

/** A position as plain data, as `POST /v1/position` gives it. */
export interface View {
  fen: string;
  turn: Color;
  winner: Color | null;
  places: Color[];
  pieces: Partial<Record<Color, HoleName[]>>;
  /** Only under teams. */
  teams?: Color[][];
  /** Only under teams: the colours that have all their pieces in the target, and so only pass. */
  finished?: Color[];
  legal_moves: Move[];
}

/** A game as plain data: what `GET /v1/games/{id}` gives, without seats, clocks and `version`. */
export interface GameView extends View {
  termination: Termination | null;
  conceded_by: Color | null;
  /** The length of the history. */
  plies: number;
  /** The FEN before the first ply. */
  start: string;
  rules: string[];
  max_plies: number | null;
  at_limit: AtLimit;
  /** Only under scoring: each colour's distance. */
  distances?: Partial<Record<Color, number>>;
  /** Only under scoring: the colour that would win if the game were scored now. */
  nearest?: Color;
  history: Ply[];
}

/** An immutable position: the pieces, the colour to move, and the rules. */
export class Position {
  private constructor();
  /** The start of a game for 2, 3, 4 or 6 players. */
  static start(players?: number, rules?: Rules): Position;
  static fromFen(fen: string): Position;
  /** The position as one line of text. Positions are equal when their FENs are. */
  fen(): string;
  readonly turn: Color;
  /** The colours on the board, in turn order from the top corner. */
  readonly colors: Color[];
  /** The rules as sorted words. The standard rules have none. */
  readonly rules: string;
  /** Under `play_on` there is no winner until all colours are placed. */
  readonly winner: Color | null;
  /** The colours that have finished, the first place first. Without `play_on`, only a winner. */
  readonly places: Color[];
  /** The holes where a colour stands, in reading order. */
  pieces(color: Color): HoleName[];
  /** A colour and its partners, in turn order from red. Without teams, the colour alone. */
  team(color: Color): Color[];
  /** The fewest steps that bring all of a colour into its target on an otherwise empty board. */
  distance(color: Color): number;
  /** Every legal move with its canonical path, sorted by origin and then destination. */
  legalMoves(): Move[];
  /** Whether a move can be played. Something that is no move at all throws a `NotationError`. */
  isLegal(move: MoveLike): boolean;
  /** The position after a move. An illegal one throws an `IllegalMoveError`. */
  play(move: MoveLike): Position;
  /** Every legal chain of jumps from a hole, one at a time. */
  jumpChains(origin: HoleLike): Generator<HoleName[], void, void>;
  /** The number of sequences of `depth` moves. */
  perft(depth: number): number;
  view(): View;
  /** The view, which `JSON.stringify` then writes. */
  toJSON(): View;
  /** The FEN. */
  toString(): string;
}

export interface GameSettings {
  /** 2, 3, 4 or 6. The default is 2. */
  players?: number | null;
  rules?: Rules | null;
  /** Any position. It must agree with `players` and `rules`, if those are given. */
  start?: Position | null;
  /** After so many plies without a win, the game ends. */
  maxPlies?: number | null;
  /** The default is `"truncate"`. `"score"` needs `maxPlies`. */
  atLimit?: AtLimit | null;
}

/** A game in progress, with its history, undo and redo. A call that throws changes nothing. */
export class Game {
  constructor(settings?: GameSettings);
  /**
   * Restores a game, with its limit and its ending, from its view or from the HTTP API's game.
   * Plays every move again, and refuses a view that they contradict. An aborted room gives an
   * unfinished game.
   */
  static fromView(
    view: Omit<GameView, "termination"> & { termination: Termination | "aborted" | null },
  ): Game;
  readonly start: Position;
  readonly position: Position;
  /** The start, and the position after each ply. */
  readonly positions: Position[];
  readonly history: Ply[];
  readonly maxPlies: number | null;
  readonly atLimit: AtLimit;
  readonly turn: Color;
  /** The colour that won on the board, by score or by a concession. Its team wins with it. */
  readonly winner: Color | null;
  /** The colours that have finished, the first place first. Without `play_on`, the winner. */
  readonly places: Color[];
  /** How the game ended, or `null` while it goes on. */
  readonly termination: Termination | null;
  /** The colour that resigned or forfeited. */
  readonly concededBy: Color | null;
  readonly isOver: boolean;
  /** Whether the mover has finished, for its place or its team, and so can only pass. */
  readonly isAutoPass: boolean;
  /** None once the game is over. A colour that cannot move has only `pass`, and must play it. */
  legalMoves(): Move[];
  /** Two holes get the canonical path. An illegal move throws an `IllegalMoveError`. */
  play(move: MoveLike): Ply;
  /** Takes back the last ply, and with it any concession that followed it. */
  undo(): Ply;
  /** Plays the ply that was last taken back. */
  redo(): Ply;
  /** Ends the game. Of two players or teams the other wins; of more, nobody does. */
  concede(color: Color, termination?: Concession): void;
  view(): GameView;
  /** The view, which `JSON.stringify` then writes. */
  toJSON(): GameView;
  /** The game as `.ccn` text as Python writes it, with tags such as `{ Red: "Ann" }`. */
  record(tags?: Readonly<Record<string, string>>): string;
}

/** A search ends at its first limit, or after one second if it has none. */
export interface Limits {
  /** From 1, which a child can beat, to 5. The other limits then only cap it. */
  level?: number | null;
  depth?: number | null;
  nodes?: number | bigint | null;
  /** In seconds. */
  time?: number | null;
  /** Decides a level's mistakes, and picks among near-equal moves. Above 2 ** 53, use a bigint. */
  seed?: number | bigint | null;
  /** The choice is among these alone. */
  moves?: readonly MoveLike[] | null;
}

/** The best move, as `POST /v1/analysis` gives it. */
export interface Analysis extends Move {
  /** The lead of the mover or its team over the best rival, in hundredths of a move. */
  score: number;
  /** The plies to a proven win. It is negative for a loss. */
  win_in: number | null;
  /** The last iteration that was finished. */
  depth: number;
  /** The positions that were evaluated. */
  nodes: number;
  /** The expected line of play, which starts with `move`. */
  pv: string[];
}

/**
 * A computer player. Only the six engines that searched last keep their hash tables, so making
 * many does not use up memory. Any other starts afresh.
 */
export class Engine {
  /** `hashMb` is the size of the hash table in MiB, from 1 to 256. The default is 16. */
  constructor(settings?: { hashMb?: number | null });
  /**
   * Finds a move. It blocks its thread, so a page should run long searches in a worker.
   * In a game that is scored, a colour's last move is one that leaves it nearest.
   */
  search(subject: Position | Game, limits?: Limits): Analysis;
  /** Forgets all earlier searches, so that the next one is that of a new engine. */
  clear(): void;
}

/** The base of every error that the package throws for bad input. */
export class SternhalmaError extends Error {}

/** An unusable seating, position, rule or option, or an undo or redo with no ply. */
export class SetupError extends SternhalmaError {}

/** Something that is not a hole, a move or a FEN. */
export class NotationError extends SternhalmaError {}

/** A move that the rules refuse. */
export class IllegalMoveError extends SternhalmaError {
  constructor(message: string, reason: Reason, segment?: number | null);
  readonly reason: Reason;
  /** The hop at fault, from 0, or `null` when it is the move as a whole. */
  readonly segment: number | null;
}
