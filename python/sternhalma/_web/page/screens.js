// Shows the screen that the address names.

import { sprites } from "../board/sprites.js";
import { palette } from "../board/style.js";
import { allowSound } from "../table/sound.js";
import { Table } from "../table/table.js";
import { byId, setText, sleep, toast } from "./dom.js";
import { openLobby } from "./lobby.js";
import { readAddress } from "./sharing.js";
import { prefer, preferences } from "./storage.js";
import "../sternhalma-board.js";

const RETRY_MS = 2000;

const board = byId("board");

/** Keeps trying until the geometry comes. Returns nothing if `signal` aborts first. */
async function awaitGeometry(backend, rules, signal) {
  while (!signal?.aborted) {
    try {
      return await backend.geometry(rules);
    } catch {
      if (!signal?.aborted) byId("offline").hidden = false;
      await sleep(RETRY_MS);
    }
  }
}

function openGame(backend, { game: id, code, seat }, signal) {
  let table = null;
  let opening = false;

  async function openTable() {
    opening = true;
    const geometry = await awaitGeometry(backend, room.game.rules.join(), signal);
    if (signal.aborted) return;
    board.geometry = geometry;
    document.body.dataset.screen = "game";
    table = new Table(board, room, signal);
    onChange();
    table.focus();
  }

  function onChange() {
    byId("offline").hidden = !room.lost || Boolean(room.refusal);
    byId("refusal").hidden = !room.refusal;
    setText("refusal", room.refusal ?? "");
    if (room.game && !opening) openTable();
    table?.update();
  }

  function onMissing(reason) {
    toast(reason);
    history.replaceState(null, "", location.pathname + location.search);
    route(backend);
  }

  if (seat) toast("This kind of link no longer works. Make a new one on your other device.");
  // An answer can reach a room after the user has left its screen.
  const whileOpen = (listener) => (text) => signal.aborted || listener(text);
  const room = backend.openRoom(id, {
    code,
    signal,
    onChange: whileOpen(onChange),
    onMissing: whileOpen(onMissing),
    onNotice: whileOpen(toast),
  });
}

// Aborting it ends the current screen's listeners, timers and socket.
let visit = null;

function route(backend) {
  visit?.abort();
  visit = new AbortController();
  const address = readAddress();
  const { game, from, plies } = address;
  document.title = "Sternhalma";
  document.body.dataset.screen = game ? "loading" : "lobby";
  for (const id of ["offline", "refusal"]) byId(id).hidden = true;
  window.scrollTo(0, 0);
  if (game) openGame(backend, address, visit.signal);
  else openLobby(backend, board, from && { id: from, plies: Number(plies) }, visit.signal);
}

/**
 * Runs the page. The backend has the rules and keeps the games:
 *
 * - `geometry(rules)`, `position(start)` and `game(id)` answer as the HTTP API does.
 * - `createRoom(setup, names)` gives the id of a new game. `names` has the colours played here.
 * - `openRoom(id, listeners)` gives a game's `Room`.
 * - `hasServer` says whether to offer what needs one, such as `loadRoom(record)`.
 */
export async function start(backend) {
  for (const part of document.querySelectorAll(".needs-server")) part.hidden = !backend.hasServer;
  // The panels draw the board's marbles beside their text.
  byId("sprites").append(sprites());
  document.adoptedStyleSheets = [palette];
  board.geometry = await awaitGeometry(backend, "");
  byId("open-help").addEventListener("click", () => byId("help").showModal());
  board.coordinates = preferences().coordinates;
  byId("sound").checked = preferences().sound;
  byId("sound").addEventListener("change", ({ target }) => {
    prefer({ sound: target.checked });
    allowSound();
  });
  for (const type of ["click", "keyup"]) document.addEventListener(type, allowSound);
  byId("coordinates").checked = board.coordinates;
  byId("coordinates").addEventListener("change", ({ target }) => {
    prefer({ coordinates: target.checked });
    board.coordinates = target.checked;
  });
  window.addEventListener("hashchange", () => {
    route(backend);
    // The link that was followed has gone with its screen.
    byId("lobby-title").focus({ preventScroll: true });
  });
  route(backend);
}
