// The game screen: joins a room to the board, the panels and the controls.
// It asks the room for everything, so it does not know whether there is a server.

import { piecesBefore } from "../board/views.js";
import { byId, listenUntil, setEnabled, toast } from "../page/dom.js";
import { copyLink, downloadRecord, gameHash, playOnHash } from "../page/sharing.js";
import { recall, remember } from "../page/storage.js";
import { capital } from "../page/words.js";
import { showClocks } from "./clocks.js";
import { showInvitation } from "./invitation.js";
import { MoveList } from "./moves.js";
import { Review } from "./review.js";
import { Seating } from "./seating.js";
import { showSeats } from "./seats.js";
import { chime, hasTurnCome } from "./sound.js";
import { showStanding } from "./standing.js";
import { showResult, showStatus } from "./status.js";

const TICK_MS = 200;

export class Table {
  #board;
  #room;
  #signal;
  #moves;
  #seating;
  /** The engine's review, while it is on show. */
  #review = null;
  #awaitingReview = false;
  /** How many plies the board shows, or `null` to follow the game. */
  #cursor = null;
  /** The colour whose home is at the bottom. */
  #facing = null;
  /** Whether the board turns for each player, once the user has chosen. */
  #follows;
  #sending = false;
  /** The game's version when the pending move was sent. */
  #sentVersion = null;
  #thinking = false;
  #sharing = false;
  #resultSeen = false;
  #overdue = false;
  /** The game as of the last update. */
  #before;

  constructor(board, room, signal) {
    this.#board = board;
    this.#room = room;
    this.#signal = signal;
    // Computers alone would finish before anyone saw a move, so each move is animated in full.
    const unhurried = Object.values(room.game.seats).every(({ kind }) => kind === "computer");
    Object.assign(board, { view: null, unhurried, rotation: 0 });
    this.#moves = new MoveList(room.colors, (plies) => this.#goTo(plies));
    this.#seating = new Seating(room, (request) => this.#send(request), signal);
    this.#before = room.game;
    board.addEventListener("move", ({ detail }) => this.#play(detail.path), { signal });
    for (const type of ["pick", "step"])
      board.addEventListener(type, () => this.#draw(), { signal });
    this.#bindTools();
    this.#bindHistory();
    const ticking = setInterval(() => this.#tick(), TICK_MS);
    byId("seats").replaceChildren();
    this.#follows = recall(room.id).follow;
    signal.addEventListener("abort", () => {
      clearInterval(ticking);
      Object.assign(board, { disabled: true, marked: null });
      byId("result").hidden = true;
    });
  }

  /** Follows a change in the room or in the point of the game on show. */
  update({ leap = false } = {}) {
    const { game } = this.#room;
    const { history, termination } = game;
    if (!termination) this.#closeReview();
    if (hasTurnCome(this.#room, this.#before)) chime();
    this.#followRematch();
    this.#before = game;
    if (this.#cursor >= history.length) this.#cursor = null;
    const plies = this.#cursor ?? history.length;
    const pieces = piecesBefore(game.pieces, history.slice(plies));
    this.#board.show({ ...game, pieces, history: history.slice(0, plies) }, { animate: !leap });
    this.#draw();
  }

  #tick() {
    if (this.#room.isOverdue !== this.#overdue) this.#draw();
    else if (this.#room.runningClock || this.#room.patienceLeft !== null) showClocks(this.#room);
  }

  /** Opens a new rematch, unless the user is looking through this game. */
  #followRematch() {
    const { game, canRematch } = this.#room;
    const isNew = game.rematch && !this.#before.rematch;
    const isBusy = this.#cursor !== null || this.#review || this.#awaitingReview;
    if (isNew && canRematch && !isBusy) this.#enter(() => this.#room.rematch({ ask: false }));
  }

  /** Goes to the game whose id `request` gives. */
  #enter(request) {
    this.#send(async () => {
      const id = await request();
      if (!this.#signal.aborted) location.hash = gameHash(id);
    });
  }

  /** Whether the board shows the game as it stands. */
  get #live() {
    return this.#cursor === null && !this.#board.moving;
  }

  get #canMove() {
    return this.#live && this.#room.myTurn && !this.#sending;
  }

  #draw() {
    if (this.#signal.aborted) return;
    const [room, board] = [this.#room, this.#board];
    const { game } = room;
    const focused = document.activeElement;
    board.disabled = !this.#canMove;
    const { shown, moving, picked, suggestion: hint } = board;
    const reviewing = this.#cursor !== null;
    const pending = this.#live && this.#sending && this.#sentVersion === game.version;
    const view = { shown, moving, reviewing, picked, hint, pending, thinking: this.#thinking };
    showSeats(room, board, showStatus(room, view), view);
    showStanding(room, view);
    this.#overdue = room.isOverdue;
    showClocks(room);
    this.#seating.update();
    showInvitation(room, this.#sharing);
    byId("review").hidden = !this.#review;
    board.marked = this.#review?.show(this.#shownPlies) ?? null;
    this.#drawControls();
    this.#moves.show(game.history, Math.min(shown.length, game.history.length));
    this.#drawResult();
    this.#orient();
    board.setAttribute("aria-busy", moving || this.#sending);
    // A button that has done its job goes away, which would drop the keyboard's place.
    const isGone = !focused.isConnected || focused.closest("[hidden]");
    if (isGone && [focused, document.body].includes(document.activeElement)) this.focus();
  }

  /** Puts the focus on the first thing to do or to read. */
  focus() {
    const first = ["again", "dismiss", "copy", "headline"].map(byId);
    first.find((part) => part.getClientRects().length)?.focus({ preventScroll: true });
  }

  #drawControls() {
    const room = this.#room;
    const canPick = this.#canMove && room.game.legal_moves[0].path.length > 0;
    setEnabled("hint", canPick && !this.#thinking);
    setEnabled("undo", room.canUndo && !this.#sending);
    byId("undo").hidden = !room.holdsEveryHumanSeat || !room.mine.length;
    const { termination, hints, plies } = room.game;
    const playing = room.mine.length > 0 && !termination;
    byId("hint").hidden = !playing || !hints;
    byId("resign").hidden = !playing || room.colors.length < 2;
    byId("typed").hidden = !playing;
    byId("open-review").hidden = !room.canReview;
    byId("open-review").setAttribute("aria-pressed", Boolean(this.#review));
    setEnabled("open-review", !this.#awaitingReview);
    // A game in progress against other people must not be copied to try moves with hints.
    const isOpen = termination || (playing && room.holdsEveryHumanSeat && this.#cursor !== null);
    const isWon = termination === "finished" && this.#shownPlies === plies;
    byId("play-on").hidden = !isOpen || !plies || isWon;
    byId("play-on").href = playOnHash(room.id, this.#shownPlies);
    byId("typed-move").readOnly = !this.#canMove;
    const example = canPick ? `, such as ${room.game.legal_moves[0].move}` : "";
    byId("typed-move").placeholder = `Type a move${example}`;
    byId("follow-option").hidden = room.mine.length < 2;
    for (const id of ["first", "back"]) setEnabled(id, this.#shownPlies > 0);
    for (const id of ["next", "last"]) setEnabled(id, this.#shownPlies < room.game.history.length);
  }

  #drawResult() {
    const { termination, winner } = this.#room.game;
    if (!termination) this.#resultSeen = false;
    if (!termination || !this.#live) {
      byId("result").hidden = true;
    } else if (!this.#resultSeen) {
      this.#resultSeen = true;
      showResult(this.#room);
      for (const color of this.#room.team(winner)) this.#board.celebrate(color);
    }
  }

  #orient() {
    const { mine, colors, game, myTurn } = this.#room;
    // One person who plays a whole team stays on one side of the board.
    byId("follow").checked = this.#follows ?? !(mine.length > 1 && this.#room.isOwnSide(mine[0]));
    if (this.#live && myTurn && byId("follow").checked) this.#facing = game.turn;
    if (!mine.includes(this.#facing)) this.#facing = mine[0] ?? colors[0];
    this.#board.facing = this.#facing;
  }

  get #shownPlies() {
    return this.#cursor ?? this.#board.shown.length;
  }

  #goTo(plies) {
    const leap = Math.abs(plies - this.#board.shown.length) > 1;
    this.#cursor = Math.max(0, plies);
    this.update({ leap });
  }

  async #openReview() {
    const room = this.#room;
    const { version } = room.game;
    byId("result").hidden = true;
    this.#awaitingReview = true;
    toast("Reviewing the game…");
    this.#draw();
    await this.#attempt(async () => {
      const verdicts = await room.review();
      if (this.#signal.aborted || version !== room.game.version) return;
      toast("");
      this.#review = new Review(room.game, verdicts, room.mine);
      this.#moves.showMistakes(this.#review.mistakes);
    });
    this.#awaitingReview = false;
    this.#draw();
    if (!this.#review || this.#signal.aborted) return;
    byId("graph-cursor").focus({ preventScroll: true });
    byId("review").scrollIntoView({ block: "nearest" });
  }

  #closeReview() {
    if (this.#review) this.#moves.showMistakes(new Set());
    this.#review = null;
  }

  /** Runs a request, and shows its refusal. */
  async #attempt(request) {
    try {
      await request();
    } catch (error) {
      if (!this.#signal.aborted) toast(capital(error.message));
    }
  }

  /** Runs a request that changes the game; only one is under way at a time. */
  async #send(request) {
    if (this.#sending) return;
    this.#sending = true;
    toast("");
    this.#draw();
    await this.#attempt(request);
    this.#sending = false;
    this.#sentVersion = null;
    this.#draw();
  }

  #play(path) {
    this.#sentVersion = this.#room.game.version;
    this.#send(() => this.#room.play(path));
  }

  async #hint() {
    const { fen } = this.#room.game;
    this.#thinking = true;
    this.#draw();
    await this.#attempt(async () => {
      const path = await this.#room.hint();
      const current = this.#canMove && fen === this.#room.game.fen && !this.#signal.aborted;
      if (!current) return;
      this.#board.suggest(path);
      if (document.activeElement === byId("hint")) this.#board.focus();
    });
    this.#thinking = false;
    this.#draw();
  }

  #bindTools() {
    const room = this.#room;
    const { on, press } = listenUntil(this.#signal);
    press("hint", () => this.#hint());
    press("pass", () => this.#play([]));
    press("record", () => this.#attempt(async () => downloadRecord(room.id, await room.record())));
    press("copy", async () => toast(await copyLink("link")));
    press("undo", () => {
      this.#goTo(room.game.history.length);
      this.#send(() => room.undo());
    });
    press("rotate", () => {
      this.#board.rotation += 1;
    });
    press("share", () => {
      this.#sharing = byId("copy").getClientRects().length === 0;
      this.#draw();
      byId("copy").focus();
    });
    press("dismiss", () => {
      byId("result").hidden = true;
    });
    for (const id of ["again", "rematch"]) press(id, () => this.#enter(() => room.rematch()));
    on("follow", "change", ({ target }) => {
      this.#follows = target.checked;
      remember(room.id, { follow: target.checked });
      this.#orient();
    });
    on("typed", "submit", (event) => {
      event.preventDefault();
      const { value } = byId("typed-move");
      if (!this.#canMove || !value.trim()) return;
      this.#send(async () => {
        await room.play(value);
        byId("typed").reset();
      });
    });
  }

  #bindHistory() {
    const { on, press } = listenUntil(this.#signal);
    const step = (plies) => () => this.#goTo(this.#shownPlies + plies);
    const latest = () => this.#goTo(this.#room.game.history.length);
    const buttons = { first: () => this.#goTo(0), back: step(-1), next: step(1), last: latest };
    for (const [id, action] of Object.entries(buttons)) press(id, action);
    press("resume", latest);
    press("result-review", () => this.#openReview());
    press("open-review", () => {
      if (!this.#review) return this.#openReview();
      this.#closeReview();
      this.#draw();
    });
    on("mistakes", "click", ({ target }) => {
      const button = target.closest("button");
      if (button) this.#goTo(Number(button.dataset.plies));
    });
    on("graph-cursor", "input", ({ target }) => this.#goTo(target.valueAsNumber));
    const keys = { ArrowLeft: buttons.back, ArrowRight: buttons.next };
    const onKey = (event) => {
      const modified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
      if (modified || event.target.closest("#board, input, dialog")) return;
      if (event.key === "Escape") {
        byId("result").hidden = true;
        this.#board.suggest(null);
      }
      keys[event.key]?.();
    };
    document.addEventListener("keydown", onKey, { signal: this.#signal });
  }
}
