// Play for places: who has one, since when, and which passes the room played for them.

import { html } from "../page/dom.js";
import { PLACES } from "../page/words.js";

/** The colours that are placed after this many plies, in order. A placed colour moves no more. */
export function placesAfter({ rules, places, history }, plies) {
  if (!rules.includes("play_on")) return [];
  const later = history.slice(plies).filter(({ path }) => path.length);
  const movers = new Set(later.map(({ color }) => color));
  const racing = places.findIndex((color) => movers.has(color));
  return racing < 0 ? places : places.slice(0, racing);
}

/** Whether the ply at this index of the history is the pass of a placed colour. */
export function isUnasked(game, index) {
  const ply = game.history[index];
  return ply?.path.length === 0 && placesAfter(game, index).includes(ply.color);
}

export const placeBadge = (index) => html("strong", { class: "place" }, PLACES[index]);
