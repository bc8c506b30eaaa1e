// A client of the Sternhalma server, for browsers and Node.

import type {
  AtLimit,
  Color,
  GameView,
  Geometry,
  HoleName,
  MoveLike,
  Ply,
  Rules,
} from "./sternhalma.js";

export interface RoomOptions {
  /** The server's address. In a page, the default is the page's own folder. */
  server?: string | URL;
  /** Where tokens are kept: `localStorage` in a page, and otherwise, or with `null`, the room. */
  storage?: Pick<Storage, "getItem" | "setItem"> | null;
  /** A token that holds seats in this game already. */
  token?: string;
  /** Replaces the global one, for instance to send a login. */
  fetch?: (url: URL, request: RequestInit) => Promise<Response>;
  /** Replaces the global one. Without either, the room asks for the game twice a second. */
  WebSocket?: new (
    url: string,
  ) => unknown;
}

/** The body of `POST /v1/games`. */
export interface RoomSetup {
  players?: number;
  rules?: Rules;
  fen?: string;
  /** A level from 1 to 5, or the name of one of the site's agents. */
  computers?: Partial<Record<Color, number | string>>;
  moves?: readonly MoveLike[];
  record?: string;
  max_plies?: number | null;
  at_limit?: AtLimit;
  clock?: { initial: number; increment?: number };
  patience?: number;
  hints?: boolean;
  metadata?: unknown;
}

export interface Seat {
  kind: "free" | "human" | "computer";
  level: number | null;
  /** The player's own text, so never HTML. */
  name: string | null;
  online: boolean;
  /** Seconds, as last reported. `Room.timeLeft` counts them down. */
  time_left: number | null;
  departure: "resignation" | "forfeit" | "withdrawal" | "patience" | null;
  invited: boolean;
  /** Only if a login owns the seat, and so has it on any device. */
  login?: boolean;
}

/** A game as `GET /v1/games/{id}` gives it. */
export interface RoomGame extends Omit<GameView, "termination"> {
  termination: GameView["termination"] | "aborted";
  id: string;
  version: number;
  seats: Partial<Record<Color, Seat>>;
  clock: { initial: number; increment: number } | null;
  clock_running: boolean;
  patience: number | null;
  patience_left: number | null;
  can_abort: boolean;
  hints: boolean;
  metadata: unknown;
  /** The id of the next game, once someone has asked for it. */
  rematch: string | null;
}

/** The engine's opinion of one ply. */
export interface PlyReview extends Ply {
  best: string;
  best_path: HoleName[];
  loss: number;
  lead: number;
}

export interface RoomEventMap {
  /** The game, the seats held here, or the connection changed. */
  change: Event;
  /** A seat that is held here has the move. It comes once for each turn, unless `play` gives up. */
  turn: Event;
  /** The socket has connected, for the first time or again. */
  open: Event;
  /** The socket brought something other than an event of the game. */
  message: CustomEvent<Record<string, unknown>>;
}

export interface RoomEvents extends EventTarget {
  addEventListener<Type extends keyof RoomEventMap>(
    type: Type,
    listener: (event: RoomEventMap[Type]) => unknown,
    options?: boolean | AddEventListenerOptions,
  ): void;
  addEventListener(...given: Parameters<EventTarget["addEventListener"]>): void;
  removeEventListener<Type extends keyof RoomEventMap>(
    type: Type,
    listener: (event: RoomEventMap[Type]) => unknown,
  ): void;
  removeEventListener(...given: Parameters<EventTarget["removeEventListener"]>): void;
}

/** A refusal by the server or, with `status` 0 and the `reason` `no_answer`, no answer. */
export class ServerError extends Error {
  private constructor();
  status: number;
  /** The cause as a fixed word, such as `not_your_turn`. */
  reason: string;
  /** The faulty hop of an illegal move, from 0. */
  segment: number | null;
}

declare const Events: new () => RoomEvents;

/**
 * A game that stays up to date until `close`.
 * @example
 * const room = await Room.create({ computers: { blue: 1 } }, { server: "http://127.0.0.1:8000" });
 * room.addEventListener("turn", () => room.play(room.game.legal_moves[0]));
 * await room.join();
 */
export class Room extends Events {
  private constructor();
  /** Creates a game. No seat is taken yet. */
  static create(setup?: RoomSetup, options?: RoomOptions): Promise<Room>;
  /** Follows a game, with the seats of the stored or given token. */
  static open(id: string, options?: RoomOptions): Promise<Room>;
  /** Whoever knows it may watch, or take a free seat. */
  readonly id: string;
  /** The game as it stands. Each change makes a new object. */
  readonly game: RoomGame;
  /** The colours that are played here. */
  readonly mine: Color[];
  /** The colours that computers now play in place of this player. */
  readonly former: Color[];
  /** The secret of the seats that are held here, or have been. */
  readonly token: string | null;
  readonly myTurn: boolean;
  /** It is `false` while the room tries to connect again. */
  readonly connected: boolean;
  /** Why the server no longer sends the game: `not_authorized`, or `no_such_game`. */
  readonly refusal: ServerError | null;
  /** The seconds until the mover's seat may be given to a computer, or `null` if it may not. */
  readonly patienceLeft: number | null;
  /** The seconds on a colour's clock right now, or `null` if it has none. */
  timeLeft(color: Color): number | null;
  /**
   * Takes a seat and gives its colour. Without `color`, that is a seat which is held here already,
   * or else the first free one, or else `null`.
   */
  join(seat?: { color?: Color; name?: string }): Promise<Color | null>;
  /** Plays a move. It is sent again if no answer comes, and the server plays it only once. */
  play(move: MoveLike): Promise<void>;
  /** Takes back the last move made here, and all after it. */
  undo(): Promise<void>;
  /** Calls off a game in which some person has not yet moved. */
  abort(): Promise<void>;
  resign(color?: Color): Promise<void>;
  /** Gives up a seat, for anyone to take. */
  free(color?: Color): Promise<void>;
  /** Gives a computer one's own seat, a free one, or one whose player has outlasted `patience`. */
  seatComputer(color: Color, level?: number | string): Promise<void>;
  /** A code with which another device can `redeem` these seats, once and within five minutes. */
  handOver(): Promise<string>;
  redeem(code: string): Promise<void>;
  /** Takes these seats from every other device. */
  replaceToken(): Promise<void>;
  /**
   * Asks for the next game and gives its id. The token holds its seats there too.
   * With `ask: false`, it only follows to the game that another has asked for, and starts no clock.
   */
  rematch(options?: { ask?: boolean }): Promise<string>;
  /** The board of this game, for the board element. */
  geometry(): Promise<Geometry>;
  /** The path of the engine's move, after a search of `time` seconds. */
  hint(time?: number): Promise<HoleName[]>;
  /** The engine's opinion of each ply of a game that is over. */
  review(): Promise<PlyReview[]>;
  /** The game as `.ccn` text. */
  record(): Promise<string>;
  /** Sends JSON on the socket if that is open, and returns whether it was. */
  send(message: object): boolean;
  /** Stops following the game. Its seats stay taken. */
  close(): void;
}
