// Who plays with whom, and in a scored game the rounds that are left and who is nearest.

import { byId, chips, html, teamLine } from "../page/dom.js";
import { count, sideName } from "../page/words.js";

function scoreLine(room, { shown, reviewing }) {
  const { max_plies: limit, nearest, places } = room.game;
  const rounds = Math.ceil((limit - shown.length) / room.colors.length);
  const left = html("b", {}, rounds === 1 ? "Last round" : `${count(rounds, "round")} left`);
  // Only the latest position has a score, and first place is no news once it is taken.
  if (reviewing || places.length) return [left];
  const team = room.team(nearest);
  const words = `${sideName(team)} is nearest`;
  return [left, html("span", {}, chips(team), words)];
}

export function showStanding(room, view) {
  const { teams, at_limit: atLimit, termination } = room.game;
  const isScored = atLimit === "score" && !termination;
  byId("teams").replaceChildren(...teamLine(teams));
  byId("score").replaceChildren(...(isScored ? scoreLine(room, view) : []));
}
