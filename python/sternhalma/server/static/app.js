// The entry point: shows the screen that the address names.

import { Board } from "./board.js";
import { byId, toast } from "./dom.js";
import { loadGeometry } from "./geometries.js";
import { acceptToken } from "./joining.js";
import { openLobby } from "./lobby.js";
import { Room } from "./room.js";
import { readAddress } from "./sharing.js";
import { prefer, preferences } from "./storage.js";
import { Table } from "./table.js";

const RETRY_MS = 2000;

/** Keeps trying until the geometry comes. Returns nothing if `signal` aborts first. */
async function awaitGeometry(rules, signal) {
  while (!signal?.aborted) {
    try {
      return await loadGeometry(rules);
    } catch {
      if (!signal?.aborted) byId("offline").hidden = false;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

function openGame(board, id, signal) {
  let table = null;
  let opening = false;

  async function openTable() {
    opening = true;
    const geometry = await awaitGeometry(room.game.rules.join(), signal);
    if (signal.aborted) return;
    board.reshape(geometry);
    document.body.dataset.screen = "game";
    table = new Table(board, room, signal);
    onChange();
  }

  function onChange() {
    byId("offline").hidden = !room.lost;
    if (room.game && !opening) openTable();
    table?.update();
  }

  const room = new Room(id, {
    signal,
    onChange,
    onStrayToken: () => toast("This link no longer holds a seat in the game."),
    onMissing() {
      toast("This server has no such game. Check the link, or start a new one.");
      history.replaceState(null, "", location.pathname + location.search);
      route();
    },
  });
}

const board = new Board(byId("board"));
board.reshape(await awaitGeometry(""));
// Aborting it ends the current screen's listeners, timers and socket.
let visit = null;

function route() {
  visit?.abort();
  visit = new AbortController();
  const { game: id, seat: token, from, plies } = readAddress();
  if (id && token && !acceptToken(id, token)) {
    toast("This browser has a seat in this game already. Free it first, or use another browser.");
  }
  document.title = "Sternhalma";
  document.body.dataset.screen = id ? "loading" : "lobby";
  byId("offline").hidden = true;
  window.scrollTo(0, 0);
  if (id) openGame(board, id, visit.signal);
  else openLobby(board, from && { id: from, plies: Number(plies) }, visit.signal);
}

byId("open-help").addEventListener("click", () => byId("help").showModal());
byId("coordinates").checked = preferences().coordinates ?? false;
board.showCoordinates(byId("coordinates").checked);
byId("coordinates").addEventListener("change", ({ target }) => {
  prefer({ coordinates: target.checked });
  board.showCoordinates(target.checked);
});
window.addEventListener("hashchange", route);
route();
