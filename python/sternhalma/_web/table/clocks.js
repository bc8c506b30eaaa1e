// The players' clocks. They count down from the server's last report, and never end a game.

import { byId, chip, html, setText } from "../page/dom.js";
import { capital } from "../page/words.js";

const LOW_SECONDS = 10;
const PATIENCE_SHOWN_SECONDS = 60;

function clockText(seconds) {
  const whole = Math.ceil(seconds);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

/** Warns the mover that the others can soon give the seat away. Returns whether it does. */
function showPatience(room) {
  const { colors, game, mine, myTurn, patienceLeft: left } = room;
  const hasRival = colors.some((c) => game.seats[c].kind === "human" && !mine.includes(c));
  const isShown = myTurn && hasRival && left !== null && left <= PATIENCE_SHOWN_SECONDS;
  byId("patience").hidden = !isShown;
  const when = left ? `in ${clockText(left)}` : "now";
  setText("patience", isShown ? `Move ${when} to keep your seat.` : "");
  return isShown;
}

/** Draws the clocks, if the game has any, and the warning to a slow mover. */
export function showClocks(room) {
  const timed = room.colors.filter((color) => room.timeLeft(color) !== null);
  const strip = byId("clocks");
  strip.hidden = !timed.length;
  if ([...strip.children].map((clock) => clock.dataset.color).join() !== timed.join()) {
    const clock = (color) => {
      const labels = { role: "timer", "aria-label": `${capital(color)}'s clock` };
      return html("span", { "data-color": color, ...labels }, chip(color), html("span"));
    };
    strip.replaceChildren(...timed.map(clock));
  }
  for (const clock of strip.children) {
    const { color } = clock.dataset;
    const seconds = room.timeLeft(color);
    clock.classList.toggle("running", color === room.runningClock);
    clock.classList.toggle("low", seconds <= LOW_SECONDS);
    const text = clockText(seconds);
    if (clock.lastChild.textContent !== text) clock.lastChild.textContent = text;
  }
  const isShort = room.myTurn && room.runningClock && room.timeLeft(room.game.turn) <= LOW_SECONDS;
  // A timer is silent, so a screen reader gets one warning a turn.
  const waiting = showPatience(room) ? "Move soon to keep your seat." : "";
  setText("time-warning", isShort ? `Under ${LOW_SECONDS} seconds left.` : waiting);
}
