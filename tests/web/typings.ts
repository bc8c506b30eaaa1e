// Compiles only while the typings agree with what tsc infers from the source.
// test_package.py puts it in a copy of the package.

import type * as Source from "./sternhalma.js";
import type * as BoardSource from "./sternhalma-board.js";
import type * as Typings from "./typings/sternhalma.js";
import type * as BoardTypings from "./typings/sternhalma-board.js";

/** A type as far as the source shows it: its parameters have no types, and Rust gives any text. */
type Shape<T> = T extends string
  ? string
  : T extends Generator<infer Item>
    ? Iterable<Shape<Item>>
    : T extends Promise<infer Result>
      ? Promise<Shape<Result>>
      : T extends (...given: never[]) => infer Result
        ? (...given: never[]) => Shape<Result>
        : T extends object
          ? { [K in keyof T]: Shape<T[K]> }
          : T;

/** The source must give what is declared, and have no member that is not. */
type Agree<
  Found extends Shape<Declared> & Record<Exclude<keyof Found, keyof Declared>, never>,
  Declared,
> = Found;

type Own<Element> = Omit<Element, Exclude<keyof HTMLElement, "focus">>;
type Callbacks = "connectedCallback" | "attributeChangedCallback";

export type Checks = [
  Agree<typeof Source, typeof Typings>,
  Agree<typeof Source.Position, typeof Typings.Position>,
  Agree<typeof Source.Game, typeof Typings.Game>,
  Agree<Source.Position, Typings.Position>,
  Agree<Source.Game, Typings.Game>,
  Agree<Source.Engine, Typings.Engine>,
  Agree<Source.IllegalMoveError, Typings.IllegalMoveError>,
  Agree<Omit<Own<BoardSource.SternhalmaBoard>, Callbacks>, Own<BoardTypings.SternhalmaBoard>>,
];
