// The client's options, and the JSON that only the server has.

import type { AtLimit, Color, GameView, HoleName, MoveLike, Ply, Rules } from "../sternhalma.js";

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
  /** A seat that is held here has the move. It comes once for each turn. */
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
