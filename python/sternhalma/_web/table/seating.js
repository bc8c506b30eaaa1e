// The controls that take a seat, give it up or move it, and the one that calls a game off.

import { byId, listenUntil, setText } from "../page/dom.js";
import { copyLink, showSeatLink } from "../page/sharing.js";
import { prefer, preferences } from "../page/storage.js";
import { capital, colorsText, who } from "../page/words.js";
import { STAND_IN_LEVEL, sidesOf } from "./room.js";

function explanation(room, color) {
  if (room.mine.includes(color)) return "The game goes on with whoever takes your seat.";
  if (room.freeSeats.includes(color)) return "Nobody has taken this seat.";
  return `A computer may take this seat once its player has had the move for over ${room.game.patience} seconds.`;
}

/** The seats that resign together: all that this browser has in the colour's team. */
const ownSeats = (room, color) => room.team(color).filter((each) => room.mine.includes(each));

function resignationEffect(room, color) {
  const team = room.team(color);
  const [rivals, ...others] = sidesOf(room.game).filter((side) => !side.includes(color));
  const stays = (each) => room.game.seats[each].kind === "human" && !room.mine.includes(each);
  const leaving = ownSeats(room, color);
  const isLast = (each) => room.game.seats[each].kind !== "human" || leaving.includes(each);
  if (others.length && room.colors.every(isLast)) return "The game ends, and nobody wins.";
  if (others.length || team.some(stays)) {
    const seats = leaving.length > 1 ? "seats" : "seat";
    return `A computer takes your ${seats}, and the others play on.`;
  }
  return `${colorsText(rivals)} ${rivals.length > 1 ? "win" : "wins"} the game.`;
}

export class Seating {
  #room;
  #send;
  /** The seat that the open dialog is about. */
  #color = null;

  /** `send` runs a request, and shows its refusal. */
  constructor(room, send, signal) {
    this.#room = room;
    this.#send = send;
    const { on, press } = listenUntil(signal);
    const confirm = (id, request) =>
      press(id, () => {
        const color = this.#color;
        this.#close();
        send(() => request(color));
      });
    const join = () => this.#claim(...this.#seatsToJoin);
    const level = () => Number(byId("seat-level").value);
    press("join", join);
    on("guest-name", "keydown", ({ key }) => key === "Enter" && join());
    on("join-team", "change", () => this.update());
    on("seats", "click", ({ target }) => {
      const { claim, options } = target.closest("button")?.dataset ?? {};
      if (claim) this.#claim(claim);
      if (options) this.#offerOptions(options);
    });
    press("take-back", () => this.#claim(room.replacedSeats[0]));
    press("replace", () => send(() => room.seatComputer(room.game.turn, STAND_IN_LEVEL)));
    press("resign", () => this.#askToResign(room.myTurn ? room.game.turn : room.mine[0]));
    confirm("confirm-resign", (color) => this.#resign(color));
    press("abort", () => byId("aborting").showModal());
    confirm("confirm-abort", () => room.abort());
    confirm("free-seat", (color) => room.free(color));
    confirm("seat-computer", (color) => room.seatComputer(color, level()));
    press("move-seat", () => this.#inDialog(() => this.#showLink()));
    press("replace-token", () => this.#inDialog(() => this.#replaceToken()));
    press("copy-seat", async () => setText("seat-notice", await copyLink("seat-link")));
    byId("guest-name").value = preferences().name;
    signal.addEventListener("abort", () => this.#close());
  }

  /** The first free seat and its partners, if all of them are free. */
  get #freeTeam() {
    const { freeSeats } = this.#room;
    const team = this.#room.team(freeSeats[0]);
    return team.length > 1 && team.every((color) => freeSeats.includes(color)) ? team : null;
  }

  get #seatsToJoin() {
    return (byId("join-team").checked && this.#freeTeam) || this.#room.freeSeats.slice(0, 1);
  }

  /** Only this browser's first claim gets the user's name. */
  #claim(...colors) {
    const isFirst = !this.#room.mine.length && !this.#room.replacedSeats.length;
    const name = isFirst ? byId("guest-name").value.trim() : "";
    if (isFirst) prefer({ name });
    this.#send(async () => {
      for (const color of colors) await this.#room.claim(color, name);
    });
  }

  /** `color` goes last, since it may have the move, which a computer would then make. */
  async #resign(color) {
    const partners = ownSeats(this.#room, color).filter((each) => each !== color);
    for (const each of [...partners, color]) await this.#room.resign(each);
  }

  #askToResign(color) {
    this.#color = color;
    setText("resign-title", `Resign as ${colorsText(ownSeats(this.#room, color))}?`);
    setText("resign-effect", resignationEffect(this.#room, color));
    byId("resigning").showModal();
  }

  #offerOptions(color) {
    const room = this.#room;
    this.#color = color;
    setText("seat-title", who(room.game, color));
    setText("seat-effect", explanation(room, color));
    const isMine = room.mine.includes(color);
    byId("free-seat").hidden = !isMine;
    // A login has its seat on every device, until the site signs it out there.
    const goesByToken = isMine && !room.game.seats[color].login;
    for (const id of ["move-seat", "replace-token"]) byId(id).hidden = !goesByToken;
    // Without hints this would be a resignation, which has its own button and asks first.
    byId("seat-to-computer").hidden = isMine && !room.game.hints;
    // The link is a secret, so it is on the screen only when asked for.
    showSeatLink(null);
    setText("seat-notice", "");
    byId("seat").showModal();
  }

  /** Runs a request, and shows its refusal in the dialog, which covers the page's notices. */
  #inDialog(request) {
    setText("seat-notice", "");
    this.#send(() => request().catch((error) => setText("seat-notice", capital(error.message))));
  }

  async #showLink() {
    showSeatLink(this.#room.id, await this.#room.handOver());
    byId("move-seat").hidden = true;
    byId("copy-seat").focus();
  }

  async #replaceToken() {
    await this.#room.replaceToken();
    showSeatLink(null);
    byId("move-seat").hidden = false;
    setText("seat-notice", "Only this browser can now play for you in this game.");
  }

  /** Says what Join takes, and closes the dialogs once their game or their seat is gone. */
  update() {
    const [first, partner] = this.#seatsToJoin;
    if (first) setText("join", partner ? "Join as a team" : `Join as ${capital(first)}`);
    byId("join-team-option").hidden = byId("join").hidden || !this.#freeTeam;
    const { termination, seats, can_abort: canAbort } = this.#room.game;
    // Someone who plays alone keeps nobody waiting, and has Undo in this button's place.
    byId("abort").hidden = !canAbort || !this.#room.mine.length || this.#room.holdsEveryHumanSeat;
    if (!canAbort) byId("aborting").close();
    if (termination || seats[this.#color]?.kind === "computer") this.#close();
  }

  #close() {
    this.#color = null;
    for (const id of ["resigning", "aborting", "seat"]) byId(id).close();
  }
}
