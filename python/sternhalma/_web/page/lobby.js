// The first screen: set up a game, or go back to one.

import { byId, chip, html, listenUntil, setEnabled, setText, teamLine } from "./dom.js";
import { showRecentGames } from "./recent.js";
import { gameHash } from "./sharing.js";
import { prefer, preferences } from "./storage.js";
import { BOARDS, CAMPS, CLOCKS, capital, count, HOUSE_RULES, LEVELS } from "./words.js";

const MAX_RECORD_BYTES = 1_000_000;
const RULE_FIELDS = ["rule", "shape", "camp", "play_on", "teams"];

const form = byId("setup");
const field = (name) => form.elements[name].value;
const seatMenus = () => [...byId("seating").querySelectorAll("select")];

const option = ([value, text]) => html("option", { value }, text);

function chosenStart() {
  const fen = field("fen").trim();
  const chosen = new FormData(form);
  const rules = RULE_FIELDS.flatMap((name) => chosen.getAll(name)).filter(Boolean);
  return fen ? { fen } : { players: Number(field("players")), rules };
}

/** The start of an earlier game, and its first moves. */
async function earlierStart(backend, { id, plies }) {
  const { start, history, at_limit: atLimit } = await backend.game(id);
  const { scored } = form.elements;
  if (!scored.dataset.chosen) scored.checked = atLimit === "score";
  return { fen: start, moves: history.slice(0, plies).map(({ path }) => path) };
}

/** The rounds after which a game is scored. Level 1 needs at most about three quarters of them. */
function roundLimit({ holes }, pieces) {
  const length = new Set(holes.map(({ r }) => r)).size - 1;
  const marbles = Math.max(...Object.values(pieces).map((army) => army.length));
  return 10 * Math.ceil((length * (2 + 0.4 * marbles)) / 10);
}

function chosenClockAndHints() {
  const [initial, increment] = field("clock").split("+").map(Number);
  const clock = field("clock") ? { clock: { initial, increment } } : {};
  return { ...clock, hints: form.elements.hints.checked };
}

async function readRecord(file) {
  if (file.size > MAX_RECORD_BYTES) {
    throw new Error("This file is over 1 MB, which is too large for the record of one game.");
  }
  // Unlike `file.text()`, this follows the byte order mark of UTF-16.
  const reader = new FileReader();
  return new Promise((resolve, reject) => {
    reader.onload = () => resolve(reader.result);
    reader.onerror = () => reject(reader.error);
    reader.readAsText(file);
  });
}

/** The computers' levels by colour, the colours at this device, and whether anyone is online. */
function chosenSeats() {
  const menus = seatMenus();
  const computers = menus.filter(({ value }) => value in LEVELS);
  return {
    computers: Object.fromEntries(computers.map(({ name, value }) => [name, Number(value)])),
    here: menus.filter(({ value }) => value === "here").map(({ name }) => name),
    isOnline: menus.some(({ value }) => value === "online"),
  };
}

function seatRow(color, { hasServer }) {
  const levels = Object.keys(LEVELS).map((level) => [level, `Computer, level ${level}`]);
  const online = hasServer ? [["online", "Someone online"]] : [];
  const options = [["here", "On this device"], ...online, ...levels].map(option);
  const menu = html("select", { name: color, "aria-label": capital(color) }, ...options);
  return html("label", { class: "row" }, chip(color), html("b", {}, capital(color)), menu);
}

/** The first colour, and its partners if the user plays the whole team. */
const ownColors = (teams) =>
  teams && form.elements.whole_team.checked ? teams[0] : [seatMenus()[0]?.name];

/** Seats the user, and everyone else as the mode says. */
function presetSeats(teams) {
  const others = { computer: field("level"), device: "here", online: "online" }[field("mode")];
  for (const menu of seatMenus())
    menu.value = ownColors(teams).includes(menu.name) ? "here" : others;
}

/** Offers only the teams that the players can form. A field that is disabled adds no rule. */
function offerTeams() {
  const { teams, play_on: playOn } = form.elements;
  const players = field("fen").trim() ? 0 : Number(field("players"));
  if (players === 4 && teams.value === "trios") teams.value = "pairs";
  byId("team-options").disabled = players < 4;
  byId("trios").disabled = players < 6;
  playOn.disabled = players >= 4 && teams.value !== "";
  byId("whole-team").hidden = field("mode") === "device";
}

function showChoices() {
  const { clock, hints } = form.elements;
  const { isOnline } = chosenSeats();
  if (!hints.dataset.chosen) hints.checked = !isOnline;
  const time = clock.value ? `${Number.parseInt(clock.value, 10) / 60} min` : "no clock";
  setText("clock-summary", `· ${time}, hints ${hints.checked ? "on" : "off"}`);
  byId("host-naming").hidden = !isOnline;
  byId("levels").hidden = field("mode") !== "computer";
  setText("level-name", `· ${LEVELS[field("level")]}`);
  for (const id of ["player-count", "variant", "rule-options"]) {
    byId(id).disabled = field("fen").trim() !== "";
  }
  offerTeams();
}

function ruleOption([value, [name, effect]]) {
  const box = html("input", { type: "checkbox", name: "rule", value });
  return html("label", { class: "check" }, box, html("span", {}, name, html("small", {}, effect)));
}

/** With `from`, an `{id, plies}`, the new game plays on from that point of another. */
export function openLobby(backend, board, from, signal) {
  let previews = 0;
  let starting = false;
  /** The teams of the start on show, if it has any, and its ply limit against blockades. */
  let teams;
  let maxPlies;

  function fail(error) {
    if (!signal.aborted) setText("setup-error", capital(error.message));
  }

  /** Shows the chosen start or its error. Returns the start, unless it is invalid or outdated. */
  async function preview() {
    previews += 1;
    const number = previews;
    const isCurrent = () => !signal.aborted && number === previews;
    try {
      const start = from ? await earlierStart(backend, from) : chosenStart();
      const view = await backend.position(start);
      const [, , rules = ""] = view.fen.split(" ");
      const geometry = await backend.geometry(rules);
      if (!isCurrent()) return null;
      if (from) setText("continued", `Playing on after ${count(start.moves.length, "move")}.`);
      show(geometry, view);
      showLimit(geometry, view.pieces, start.moves?.length ?? 0);
      return start;
    } catch (error) {
      if (isCurrent()) fail(error);
      return null;
    }
  }

  function showLimit(geometry, pieces, played) {
    const rounds = roundLimit(geometry, pieces);
    maxPlies = played + rounds * Object.keys(pieces).length;
    setText("limit-effect", `After ${rounds} rounds, whoever is nearest wins.`);
  }

  function show(geometry, view) {
    const { pieces } = view;
    const haveChanged = String(view.teams) !== String(teams);
    teams = view.teams;
    const colors = Object.keys(pieces);
    const seated = seatMenus().map(({ name }) => name);
    if (colors.join() !== seated.join()) {
      byId("seating").replaceChildren(...colors.map((color) => seatRow(color, backend)));
      presetSeats(teams);
    } else if (haveChanged && form.elements.whole_team.checked) {
      presetSeats(teams);
    }
    byId("team-choice").hidden = !teams;
    byId("chosen-teams").replaceChildren(...teamLine(teams));
    setText("setup-error", "");
    showChoices();
    Object.assign(board, { view: null, geometry, rotation: 0 });
    board.view = { pieces };
    faceUser();
  }

  function faceUser() {
    board.facing = chosenSeats().here[0] ?? seatMenus()[0]?.name;
  }

  function change({ target: { name } }) {
    if (["mode", "whole_team"].includes(name)) presetSeats(teams);
    if (["hints", "scored"].includes(name)) form.elements[name].dataset.chosen = true;
    if (name === "level") {
      for (const menu of seatMenus()) if (menu.value in LEVELS) menu.value = field("level");
    }
    showChoices();
    if (["players", "teams", "shape", "camp", "fen"].includes(name)) preview();
    else faceUser();
  }

  /** Goes to the game whose id `create` returns, if it returns one. */
  async function enter(create) {
    if (starting) return;
    starting = true;
    setEnabled("start", false);
    try {
      const id = await create();
      if (id) location.hash = gameHash(id);
    } catch (error) {
      fail(error);
    }
    starting = false;
    setEnabled("start", true);
  }

  function submit(event) {
    event.preventDefault();
    prefer({ name: field("nickname").trim() });
    enter(async () => {
      const start = await preview();
      if (!start) return null;
      const { computers, here, isOnline } = chosenSeats();
      const limit = form.elements.scored.checked ? { max_plies: maxPlies, at_limit: "score" } : {};
      const setup = { ...start, ...chosenClockAndHints(), ...limit, computers };
      const isNamed = (color) =>
        isOnline && (color === here[0] || ownColors(teams).includes(color));
      const names = here.map((color) => [color, isNamed(color) ? preferences().name : ""]);
      return backend.createRoom(setup, Object.fromEntries(names));
    });
  }

  function load({ target }) {
    const [file] = target.files;
    // Emptied, so that choosing the same file again counts as a change.
    target.value = "";
    if (file) enter(async () => backend.loadRoom(await readRecord(file)));
  }

  if (!byId("rule-options").firstChild) {
    form.elements.clock.append(...Object.entries(CLOCKS).map(option));
    byId("rule-options").append(...Object.entries(HOUSE_RULES).map(ruleOption));
    form.elements.shape.append(...Object.entries(BOARDS).map(option));
    form.elements.camp.append(...Object.entries(CAMPS).map(option));
  }
  const { on, press } = listenUntil(signal);
  on("setup", "change", change);
  on("setup", "submit", submit);
  on("record-file", "change", load);
  press("load", () => byId("record-file").click());
  form.elements.nickname.value = preferences().name;
  delete form.elements.scored.dataset.chosen;
  byId("continuing").hidden = !from;
  for (const part of form.querySelectorAll(".fresh")) part.hidden = Boolean(from);
  showRecentGames(backend);
  showChoices();
  faceUser();
  preview();
}
