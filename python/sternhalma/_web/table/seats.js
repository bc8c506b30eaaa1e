// The list of players: who sits where, and how far each has come.

import { byId, chip, html, svg } from "../page/dom.js";
import { BOARDS, CAMPS, capital, colorsText, count, HOUSE_RULES, PLACES } from "../page/words.js";
import { placesAfter, sidesOf } from "./room.js";

const VARIANTS = {
  ...BOARDS,
  ...CAMPS,
  play_on: "Play on for places",
  pairs: "Pairs",
  trios: "Trios",
};
const DEPARTURES = {
  resignation: ", after a resignation",
  forfeit: ", after time ran out",
  patience: ", after a long wait",
  withdrawal: ", for a player who left",
};

export const placeBadge = (index) => html("strong", { class: "place" }, PLACES[index]);

function occupant(room, color) {
  const { kind, level, online, departure } = room.game.seats[color];
  if (kind === "computer") return `Computer, level ${level}${DEPARTURES[departure] ?? ""}`;
  if (kind === "free") return room.game.termination ? "" : "Free seat";
  if (room.mine.includes(color)) return room.isOwnSide(color) ? "You" : "This device";
  return html(
    "span",
    { class: `presence ${online ? "online" : "away"}` },
    online ? "Online" : "Away",
  );
}

/** Whether this browser may leave the seat, or sooner or later give it to a computer. */
function hasOptions({ game, mine, hasServer }, color) {
  const { kind } = game.seats[color];
  if (!hasServer || game.termination || !mine.length || kind === "computer") return false;
  return mine.includes(color) || kind === "free" || (game.patience !== null && !game.clock);
}

function optionsButton(color) {
  const label = `Options for ${capital(color)}'s seat`;
  const attributes = { class: "quiet options", "data-options": color, "aria-label": label };
  const icon = svg("svg", { "aria-hidden": true }, svg("use", { href: "#i-more" }));
  return html("button", { type: "button", "aria-haspopup": "dialog", ...attributes }, icon);
}

function progress(board, color, total) {
  const { target } = board.geometry.colors[color];
  const arrived = target.filter((hole) => board.colorAt(hole) === color).length;
  const label = `${arrived} of ${total} in the target`;
  const pips = Array.from({ length: total }, (_, index) =>
    html("i", index < arrived ? { class: "filled" } : {}),
  );
  const attributes = { class: "progress", role: "img", title: label, "aria-label": label };
  return html("span", attributes, ...pips);
}

function claimButton(color, words) {
  const label = `${words}: ${capital(color)}`;
  return html("button", { type: "button", "data-claim": color, "aria-label": label }, words);
}

/** Updates a row to match `model`. Unchanged parts stay, so that they keep the focus or a click. */
function patch(row, model) {
  row.setAttribute("aria-current", model.getAttribute("aria-current"));
  const wanted = [...model.children];
  // A tile is the video chat's own, and stays last.
  for (const part of row.querySelectorAll(":scope > :not(.tile)")) {
    const index = wanted.findIndex((other) => other.isEqualNode(part));
    if (index < 0) part.remove();
    else wanted[index] = part;
  }
  wanted.forEach((part, index) => {
    if (row.children[index] !== part) row.insertBefore(part, row.children[index] ?? null);
  });
}

function showRules(rules) {
  const variant = rules.map((word) => VARIANTS[word]).filter(Boolean);
  byId("variant-name").textContent = variant.join(" · ");
  byId("variant-name").hidden = !variant.length;
  const names = rules.filter((word) => !VARIANTS[word]).map((r) => HOUSE_RULES[r]?.[0] ?? r);
  byId("house-rules").textContent = `House rules: ${names.join(", ")}`;
  byId("house-rules").hidden = !names.length;
}

/** Draws the players team by team. Buttons have `data-claim` or `data-options`. */
export function showSeats(room, board, active, { shown, reviewing }) {
  const { pieces, rules, termination, teams, distances } = room.game;
  const places = placesAfter(room.game, shown.length);
  const colors = sidesOf(room.game).flat();
  byId("seats").className = teams ? `teams-of-${teams[0].length}` : "";
  colors.forEach((color, index) => {
    const partners = room.team(color).filter((other) => other !== color);
    const steps = distances && !reviewing ? count(distances[color], "step") : null;
    const free = room.freeSeats.includes(color) && !termination;
    const claim = free ? "Take seat" : room.replacedSeats.includes(color) && "Take back";
    const { name } = room.game.seats[color];
    const row = html(
      "li",
      { class: color, "aria-current": color === active },
      chip(color),
      html("b", {}, capital(color), ...(steps ? [html("span", { class: "steps" }, steps)] : [])),
      ...(teams ? [html("span", { class: "unseen" }, `with ${colorsText(partners)}`)] : []),
      html(
        "small",
        {},
        ...(name ? [html("bdi", { title: name }, name)] : []),
        occupant(room, color),
      ),
      ...(places.includes(color) ? [placeBadge(places.indexOf(color))] : []),
      claim ? claimButton(color, claim) : progress(board, color, pieces[color].length),
      ...(hasOptions(room, color) ? [optionsButton(color)] : []),
    );
    const old = byId("seats").children[index];
    if (old) patch(old, row);
    else byId("seats").append(row);
  });
  showRules(rules);
}
