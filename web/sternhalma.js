// Chinese Checkers: the Rust rules and engine as WebAssembly. `sternhalma.d.ts` describes it all.

export { Engine } from "./lib/engine.js";
export { IllegalMoveError, NotationError, SetupError, SternhalmaError } from "./lib/errors.js";
export { Game } from "./lib/game.js";
export { init as default } from "./lib/module.js";
export { geometry, Position } from "./lib/position.js";
