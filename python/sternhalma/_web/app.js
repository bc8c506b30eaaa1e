// The entry point of the server's page.

import { api } from "./online/api.js";
import { createRoom, loadRoom } from "./online/joining.js";
import { OnlineRoom } from "./online/room.js";
import { start } from "./page/screens.js";

const geometries = new Map();

async function geometry(rules) {
  if (!geometries.has(rules)) geometries.set(rules, await api.board(rules));
  return geometries.get(rules);
}

await start({
  hasServer: true,
  geometry,
  position: api.position,
  game: api.game,
  createRoom,
  loadRoom,
  openRoom: (id, listeners) => new OnlineRoom(id, listeners),
});
