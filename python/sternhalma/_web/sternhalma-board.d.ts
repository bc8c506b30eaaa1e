/** The names of the holes that a move touches: its origin and every landing. A pass has none. */
export type Path = readonly string[];

/** A board, as `GET /v1/board` and the WebAssembly package give it. */
export interface BoardGeometry {
  readonly holes: readonly {
    readonly name: string;
    readonly x: number;
    readonly y: number;
    readonly corner: string | null;
    readonly neighbors: readonly string[];
  }[];
  readonly colors: Readonly<Partial<Record<string, { home: Path; target: Path }>>>;
}

export interface BoardPly {
  readonly color: string;
  readonly path: Path;
}

/** What to show. A view or a game of the HTTP API will do. */
export interface BoardView {
  /** The holes of each colour. */
  readonly pieces: Readonly<Partial<Record<string, readonly string[]>>>;
  readonly turn?: string;
  /** The moves that the user may choose from. */
  readonly legal_moves?: readonly { readonly path: Path }[];
  /** The plies that led here. With them, the board can animate any number of moves and undos. */
  readonly history?: readonly BoardPly[];
}

export interface ChosenMove extends BoardPly {
  /** The origin and the destination, such as `q1-m7`, or `pass`. */
  readonly move: string;
}

export interface BoardEventMap extends HTMLElementEventMap {
  /**
   * The user chose a move. The board stays as it is until it gets the next view.
   * When the only legal move is a pass, the board shows a Pass button, whose path is empty.
   */
  move: CustomEvent<ChosenMove>;
  /** A marble was picked, or put back, in which case `hole` is `null`. */
  pick: CustomEvent<{ hole: string | null }>;
  /** The board began to show a ply or an undo, or came to rest. */
  step: CustomEvent<null>;
}

/** A Chinese Checkers board for mouse, touch and keyboard. It holds no rules. */
export class SternhalmaBoard extends HTMLElement {
  /** Another geometry clears a view that does not fit it. */
  get geometry(): BoardGeometry | null;
  set geometry(geometry: BoardGeometry);
  /** Setting it calls `show`. */
  view: BoardView | null;
  /** Whether the user is kept from moving. Also an attribute. */
  disabled: boolean;
  /** Whether each hole's name is written on it. Also an attribute. */
  coordinates: boolean;
  /** Whether every ply is animated in full, however far behind the board is. Also an attribute. */
  unhurried: boolean;
  /** The colour whose home is at the bottom, by default the view's first. Also an attribute. */
  facing: string | null;
  /** Further sixths of a clockwise turn. Also an attribute. */
  rotation: number;
  /** Numbers by hole, such as `{e8: 0.4}`, which tint the holes. */
  holeValues: Readonly<Record<string, number>> | null;
  /** Numbers by move, such as `{"c2-e8": 0.4}`. Legal moves are drawn, or the picked marble's. */
  moveValues: Readonly<Record<string, number>> | null;
  /** A path to draw as a dark line. */
  marked: Path | null;
  /** The plies that the board shows as played. They lag behind the view while marbles move. */
  readonly shown: BoardPly[];
  readonly moving: boolean;
  /** The hole of the marble that the user has picked. */
  readonly picked: string | null;
  /** The path that `suggest` shows, until the user picks another marble. */
  readonly suggestion: Path | null;

  /**
   * Shows a view, and resolves when the marbles have come to rest.
   *
   * With a history, the board animates every move and undo. It hurries when it is over six plies
   * behind, and leaps when it is over twelve. Without one, it animates a legal move of the last
   * view, or the undoing of the last move. Any other view appears at once, as all do with
   * `animate: false` or the system's setting for reduced motion.
   *
   * Throws a `RangeError`, and changes nothing, for a hole or a colour that the geometry lacks.
   */
  show(view: BoardView | null, options?: { animate?: boolean }): Promise<void>;
  /** Picks the marble of a legal move and shows its route. `null` puts the marble back. */
  suggest(path: Path | null): void;
  /** The colour of the marble that is shown on a hole. */
  colorAt(hole: string): string | null;
  /** Sends a wave through a colour's marbles. */
  celebrate(color: string): void;

  addEventListener<K extends keyof BoardEventMap>(
    type: K,
    listener: (this: SternhalmaBoard, event: BoardEventMap[K]) => unknown,
    options?: boolean | AddEventListenerOptions,
  ): void;
  addEventListener(
    type: string,
    listener: EventListenerOrEventListenerObject,
    options?: boolean | AddEventListenerOptions,
  ): void;
  removeEventListener<K extends keyof BoardEventMap>(
    type: K,
    listener: (this: SternhalmaBoard, event: BoardEventMap[K]) => unknown,
    options?: boolean | EventListenerOptions,
  ): void;
  removeEventListener(
    type: string,
    listener: EventListenerOrEventListenerObject,
    options?: boolean | EventListenerOptions,
  ): void;
}

declare global {
  interface HTMLElementTagNameMap {
    "sternhalma-board": SternhalmaBoard;
  }
}
