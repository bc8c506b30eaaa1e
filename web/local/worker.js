// The rules and the engine, away from the page's thread. It keeps no game between requests.

import init, { Engine, Game, geometry, Position } from "../sternhalma.js";

// Computers that block each other must not play for ever.
const MAX_PLIES = 2000;

const loadError = init().then(
  () => null,
  (error) => error.message,
);
let engine = null;

/** Of two sides, the colour that was its last person to resign. Computers take the other seats. */
function conceder(start, { computers, resigned }) {
  return resigned.find((color, index) => {
    const team = start.team(color);
    const isGone = (each) => computers[each] || resigned.slice(0, index + 1).includes(each);
    return start.colors.length === 2 * team.length && team.every(isGone);
  });
}

/** Plays a saved game's moves, then `move` if there is one, and the automatic passes. */
function replay(saved, move = null) {
  const { moves, max_plies: maxPlies = MAX_PLIES, at_limit: atLimit } = saved;
  const game = new Game({ start: Position.fromFen(saved.start), maxPlies, atLimit });
  for (const each of move === null ? moves : [...moves, move]) game.play(each);
  while (game.isAutoPass) game.play("pass");
  const color = conceder(game.start, saved);
  if (color) game.concede(color);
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
  search(saved, limits) {
    engine ??= new Engine();
    return engine.search(replay(saved), limits).path;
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
