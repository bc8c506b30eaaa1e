// The list of players: who sits where, and how far each has come.

import { byId, chip, html } from "./dom.js";
import { placeBadge, placesAfter } from "./places.js";
import { BOARDS, CAMPS, capital, HOUSE_RULES } from "./words.js";

const VARIANTS = { ...BOARDS, ...CAMPS, play_on: "Play on for places" };

function occupant(room, color) {
  const { kind, level } = room.game.seats[color];
  if (kind === "computer") return `Computer, level ${level}`;
  if (kind === "free") return "Free seat";
  if (!room.mine.includes(color)) return "Online";
  return room.mine.length > 1 ? "This device" : "You";
}

function progress(board, color, total) {
  const { target } = board.geometry.corners[color];
  const arrived = target.filter((hole) => board.pieces.colorAt(hole) === color).length;
  const label = `${arrived} of ${total} in the target`;
  const pips = Array.from({ length: total }, (_, index) =>
    html("i", index < arrived ? { class: "filled" } : {}),
  );
  const attributes = { class: "progress", role: "img", title: label, "aria-label": label };
  return html("span", attributes, ...pips);
}

function claimButton(color) {
  const label = `Take seat: ${capital(color)}`;
  return html("button", { type: "button", "data-claim": color, "aria-label": label }, "Take seat");
}

function showRules(rules) {
  const variant = rules.map((word) => VARIANTS[word]).filter(Boolean);
  byId("variant-name").textContent = variant.join(" · ");
  byId("variant-name").hidden = !variant.length;
  const names = rules.filter((word) => !VARIANTS[word]).map((r) => HOUSE_RULES[r]?.[0] ?? r);
  byId("house-rules").textContent = `House rules: ${names.join(", ")}`;
  byId("house-rules").hidden = !names.length;
}

/** Draws the players after `plies`, with `active` marked. A free seat's button has `data-claim`. */
export function showSeats(room, board, active, plies) {
  const { pieces, rules, termination } = room.game;
  const places = placesAfter(room.game, plies);
  room.colors.forEach((color, index) => {
    const free = room.freeSeats.includes(color) && !termination;
    const row = html(
      "li",
      { class: color, "aria-current": color === active },
      chip(color),
      html("b", {}, capital(color)),
      html("small", {}, occupant(room, color)),
      ...(places.includes(color) ? [placeBadge(places.indexOf(color))] : []),
      free ? claimButton(color) : progress(board, color, pieces[color].length),
    );
    // An unchanged row stays, and with it the focus or a click under way.
    const old = byId("seats").children[index];
    if (!old) byId("seats").append(row);
    else if (!old.isEqualNode(row)) old.replaceWith(row);
  });
  showRules(rules);
}
