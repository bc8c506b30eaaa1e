// The invitation, which is the waiting room while seats are free.

import { byId, chip, html, setText } from "../page/dom.js";
import { gameHash } from "../page/sharing.js";
import { capital, count } from "../page/words.js";

const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\]|0\.0\.0\.0)$/;

function guest({ game, mine }, color) {
  const { kind, name } = game.seats[color];
  const other = kind === "computer" ? "Computer" : (name ?? capital(color));
  const words = html("bdi", {}, mine.includes(color) ? "You" : other);
  return html("li", { title: capital(color) }, chip(color), words);
}

/** Without `isSharing`, only players get the link, and only while a seat is free. */
export function showInvitation(room, isSharing) {
  const free = room.game.termination ? 0 : room.freeSeats.length;
  const link = new URL(gameHash(room.id), location.href).href;
  if (byId("link").value !== link) byId("link").value = link;
  byId("invite").hidden = !free && !isSharing;
  byId("invite-link").hidden = !room.mine.length && !isSharing;
  byId("loopback").hidden = !LOOPBACK.test(location.hostname);
  const more = free < room.colors.length ? "more player" : "player";
  setText("invite-title", free ? `Waiting for ${count(free, more)}` : "Share this game");
  setText("link-label", `Send this link to ${free ? "invite others" : "let others watch"}`);
  const taken = free ? room.colors.filter((color) => !room.freeSeats.includes(color)) : [];
  byId("guests").replaceChildren(...taken.map((color) => guest(room, color)));
}
