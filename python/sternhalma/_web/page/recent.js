// "Your games": the summary that is stored of each game, and the lobby's list of them.

import { byId, chip, html } from "./dom.js";
import { gameHash } from "./sharing.js";
import { recall, remember, rememberedGames } from "./storage.js";
import { capital, count, listText, sideName } from "./words.js";

const LISTED_GAMES = 5;

const list = (value) => (Array.isArray(value) ? value : []);

const teamOf = ({ teams }, color) => teams?.find((team) => team.includes(color)) ?? [color];

function opponentsText(game, own) {
  const ownSide = own.flatMap((color) => teamOf(game, color));
  const others = Object.entries(game.seats).filter(([color]) => !ownSide.includes(color));
  const ofKind = (wanted) => others.filter(([, { kind }]) => kind === wanted);
  const names = new Set(ofKind("human").map(([color, { name }]) => name ?? capital(color)));
  const computers = ofKind("computer").length;
  if (computers) names.add(computers > 1 ? `${computers} computers` : "the computer");
  return listText(names);
}

/** How the game stands for the holder of `colors`, or `null` while it goes on with them. */
function resultText(game, colors) {
  const { termination, winner, seats } = game;
  const isLost = ({ kind, departure }) => kind === "free" || (kind === "computer" && departure);
  const held = colors.filter((color) => seats[color] && !isLost(seats[color]));
  if (!termination) return held.length ? null : "seat lost";
  if (!winner) return termination === "aborted" ? "called off" : "nobody won";
  const team = teamOf(game, winner);
  if (held.length && held.every((color) => team.includes(color))) return "you won";
  const hasTwoSides = Object.keys(seats).length === 2 * team.length;
  if (held.length && hasTwoSides && !held.some((color) => team.includes(color))) return "you lost";
  return `${(team.length === 1 && seats[winner].name) || sideName(team)} won`;
}

/** Stores a game's summary and any other `fields`. Returns whether the browser took them. */
export function rememberProgress(id, game, fields) {
  const entry = { ...recall(id), ...fields };
  const own = [...list(entry.colors), ...list(entry.former)];
  // The colours outlast the seats, so that a game stays listed once they are lost.
  const played = own.length ? own : list(entry.played);
  const { seats, plies, termination } = game;
  return remember(id, {
    seen: Date.now(),
    ...fields,
    played,
    players: Object.keys(seats).length,
    plies,
    termination,
    opponents: opponentsText(game, played),
    result: resultText(game, list(entry.colors)),
  });
}

function row({ id, colors, former, played, players, plies, termination, opponents, result, seen }) {
  const [color] = [colors, former, played].flatMap(list);
  const against = opponents ? `Against ${opponents}` : count(players, "player");
  const summary = `${against}, ${result ?? (termination ? "over" : count(plies, "move"))}`;
  const when = new Date(seen).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const words = html("span", {}, summary, html("small", {}, when));
  return html("li", {}, html("a", { href: gameHash(id) }, color ? chip(color) : "", words));
}

const isListed = ({ seen, players, plies }) => [seen, players, plies].every(Number.isFinite);

/** Lists the games that were played last, and brings the unfinished ones up to date. */
export function showRecentGames(backend) {
  const latest = rememberedGames().filter(isListed);
  const games = latest.sort((a, b) => b.seen - a.seen).slice(0, LISTED_GAMES);
  const rows = games.map(row);
  byId("recent-games").replaceChildren(...rows);
  byId("recent").hidden = !games.length;
  games.forEach(async ({ id, seen, termination, result }, index) => {
    const game = !(termination && result) && (await backend.game(id).catch(() => null));
    if (!game) return;
    rememberProgress(id, game, { seen });
    // The link itself stays, since it may have the focus.
    rows[index].firstChild.replaceChildren(...row({ ...recall(id), id }).firstChild.childNodes);
  });
}
