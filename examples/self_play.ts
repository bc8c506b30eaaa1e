// Two levels of the engine play each other, and the game is printed as a record.

import init, { type Color, Engine, Game, IllegalMoveError, type Ply } from "sternhalma";

await init();

const levels: Partial<Record<Color, number>> = { red: 4, blue: 2 };
const game = new Game({ players: 2, maxPlies: 400, atLimit: "score" });
const engine = new Engine();

try {
  game.play("c2-e8-g8");
} catch (error) {
  if (!(error instanceof IllegalMoveError)) throw error;
  console.error(`${error.message} (${error.reason}, in hop ${error.segment})`);
}

let longest: Ply = game.play("c2-e8");
while (!game.isOver) {
  const ply = game.play(engine.search(game, { level: levels[game.turn], seed: 1 }));
  if (ply.path.length > longest.path.length) longest = ply;
}

console.log(game.record({ Red: "Level 4", Blue: "Level 2", Longest: longest.path.join("-") }));
