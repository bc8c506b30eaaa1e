// The entry point of the server's page.

import { Api } from "./client/http.js";
import { createRoom, loadRoom, OnlineRoom } from "./online/room.js";
import { start } from "./page/screens.js";

const api = new Api();
const geometries = new Map();

async function geometry(rules) {
  if (!geometries.has(rules)) geometries.set(rules, await api.board(rules));
  return geometries.get(rules);
}

await start({
  hasServer: true,
  geometry,
  position: (body) => api.request("POST", "position", { body }),
  game: (id) => api.game(id),
  createRoom,
  loadRoom,
  openRoom: (id, listeners) => new OnlineRoom(id, listeners),
});
