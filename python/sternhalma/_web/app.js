// The entry point of the server's page.

import { Api } from "./client/http.js";
import { createRoom, loadRoom, OnlineRoom } from "./online/room.js";
import { VideoChat } from "./online/video/panel.js";
import { start } from "./page/screens.js";

const api = new Api();
const geometries = new Map();

async function geometry(rules) {
  if (!geometries.has(rules)) geometries.set(rules, await api.board(rules));
  return geometries.get(rules);
}

const chat = new VideoChat();

function openRoom(id, listeners) {
  chat.visit(listeners.signal);
  const room = new OnlineRoom(id, {
    ...listeners,
    onChange() {
      listeners.onChange();
      if (!listeners.signal.aborted) chat.update(room.client);
    },
  });
  return room;
}

await start({
  hasServer: true,
  geometry,
  position: (body) => api.request("POST", "position", { body }),
  game: (id) => api.game(id),
  createRoom,
  loadRoom,
  openRoom,
});
