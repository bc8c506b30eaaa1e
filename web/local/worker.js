// The rules and the engine, away from the page's thread. It keeps no game between requests.

import init, { Engine, Game, geometry, Position } from "../sternhalma.js";

// Computers that block each other must not play for ever.
const MAX_PLIES = 2000;

const loadError = init().then(
  () => null,
  (error) => error.message,
);
let engine = null;

/** Plays a saved game's moves, then `move` if there is one, and the passes of placed colours. */
function replay({ start, moves, resigned }, move = null) {
  const game = new Game({ start: Position.fromFen(start), maxPlies: MAX_PLIES });
  for (const each of move === null ? moves : [...moves, move]) game.play(each);
  while (game.isAutoPass) game.play("pass");
  // Among more than two, a computer has taken the seat instead.
  if (resigned.length && game.start.colors.length === 2) game.concede(resigned[0]);
  return game;
}

const jobs = {
  geometry,
  view: (saved, move) => replay(saved, move).view(),
  record: (saved, tags) => replay(saved).record(tags),
  position({ fen, players, rules, moves = [] }) {
    const start = fen ? Position.fromFen(fen) : Position.start(players, rules);
    return moves.reduce((position, move) => position.play(move), start).view();
  },
  search(fen, limits) {
    engine ??= new Engine();
    return engine.search(Position.fromFen(fen), limits).path;
  },
};

addEventListener("message", async ({ data: [job, ...given], ports: [port] }) => {
  const broken = await loadError;
  if (broken) return port.postMessage({ broken });
  try {
    port.postMessage({ result: jobs[job](...given) });
  } catch (error) {
    port.postMessage({ refusal: error.message });
  }
});
