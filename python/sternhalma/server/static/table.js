// The game screen: joins a room to the board, the panels and the controls.

import { api } from "./api.js";
import { byId, onPress, setEnabled, toast } from "./dom.js";
import { listenToKeyboard } from "./keyboard.js";
import { MoveList } from "./moves.js";
import { Picker } from "./picker.js";
import { Playback } from "./playback.js";
import { listenToPointer } from "./pointer.js";
import { createRoom } from "./room.js";
import { showSeats } from "./seats.js";
import { copyLink, downloadRecord, gameHash, showInvitation } from "./sharing.js";
import { showResult, showStatus } from "./status.js";
import { recall, remember } from "./storage.js";
import { capital } from "./words.js";

const HINT_SECONDS = 0.5;

export class Table {
  #board;
  #room;
  #signal;
  #picker;
  #playback;
  #moves;
  /** How many plies the review shows, or `null` to follow the game. */
  #cursor = null;
  /** The colour whose home is at the bottom, and the user's own turns on top of that. */
  #facing = null;
  #extraSixths = 0;
  #sending = false;
  /** The move on its way to the server: `{color, path, version}`. */
  #sent = null;
  #thinking = false;
  #sharing = false;
  #resultSeen = false;

  constructor(board, room, signal) {
    this.#board = board;
    this.#room = room;
    this.#signal = signal;
    this.#playback = new Playback(board, room.game, { onStep: () => this.#draw(), signal });
    this.#moves = new MoveList(room.colors, (plies) => this.#review(plies));
    this.#picker = new Picker(board, {
      onMove: (path) => this.#play(path),
      onPick: () => this.#draw(),
    });
    listenToPointer(board, this.#picker, signal);
    listenToKeyboard(board, this.#picker, signal);
    this.#bindTools();
    this.#bindReview();
    byId("seats").replaceChildren();
    byId("follow").checked = recall(room.id).follow ?? true;
    signal.addEventListener("abort", () => {
      this.#picker.offer(null);
      byId("result").hidden = true;
    });
  }

  /** Follows a change in the room or in the review. */
  update({ leap = false } = {}) {
    const { history } = this.#room.game;
    if (this.#cursor >= history.length) this.#cursor = null;
    this.#playback.seek(history.slice(0, this.#cursor ?? history.length), { leap });
    this.#draw();
  }

  /** Whether the board shows the game as it stands. */
  get #live() {
    return this.#cursor === null && !this.#playback.moving;
  }

  get #canMove() {
    return this.#live && this.#room.myTurn && !this.#sending;
  }

  #draw() {
    if (this.#signal.aborted) return;
    const [room, picker] = [this.#room, this.#picker];
    const { game } = room;
    const { shown, moving } = this.#playback;
    picker.offer(game.turn, this.#canMove ? game.legal_moves : []);
    const reviewing = this.#cursor !== null;
    const { picked, hint } = picker;
    const pending = this.#live && this.#sending && this.#sent?.version === game.version;
    if (pending) this.#board.showPreview(this.#sent);
    const view = { shown, moving, reviewing, picked, hint, pending, thinking: this.#thinking };
    showSeats(room, this.#board, showStatus(room, view), shown.length);
    const inviting = room.mine.length > 0 && room.freeSeats.length > 0 && !game.termination;
    showInvitation(room.id, inviting || this.#sharing);
    this.#moves.show(game.history, Math.min(shown.length, game.history.length));
    this.#drawControls();
    this.#drawResult();
    this.#orient();
    this.#board.root.setAttribute("aria-busy", moving || this.#sending);
  }

  #drawControls() {
    const room = this.#room;
    const canPick = this.#picker.movable.length > 0;
    setEnabled("hint", canPick && !this.#thinking);
    setEnabled("undo", room.canUndo && !this.#sending);
    byId("undo").hidden = !room.holdsEveryHumanSeat || !room.mine.length;
    byId("hint").hidden = !room.mine.length;
    byId("typed").hidden = !room.mine.length || Boolean(room.game.termination);
    byId("typed-move").readOnly = !this.#canMove;
    const example = canPick ? `, such as ${room.game.legal_moves[0].move}` : "";
    byId("typed-move").placeholder = `Type a move${example}`;
    byId("follow-option").hidden = room.mine.length < 2;
    for (const id of ["first", "back"]) setEnabled(id, this.#position > 0);
    for (const id of ["next", "last"]) setEnabled(id, this.#position < room.game.history.length);
  }

  #drawResult() {
    const { termination, winner } = this.#room.game;
    if (!termination) this.#resultSeen = false;
    if (!termination || !this.#live) {
      byId("result").hidden = true;
    } else if (!this.#resultSeen) {
      this.#resultSeen = true;
      showResult(this.#room);
      this.#board.pieces.celebrate(winner);
    }
  }

  #orient() {
    const { mine, colors, game, myTurn } = this.#room;
    if (this.#live && myTurn && byId("follow").checked) this.#facing = game.turn;
    if (!mine.includes(this.#facing)) this.#facing = mine[0] ?? colors[0];
    this.#board.face(this.#facing, this.#extraSixths);
  }

  get #position() {
    return this.#cursor ?? this.#playback.shown.length;
  }

  #review(plies) {
    const leap = Math.abs(plies - this.#playback.shown.length) > 1;
    this.#cursor = Math.max(0, plies);
    this.update({ leap });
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
    this.#sent = null;
    this.#draw();
  }

  #play(path) {
    const { turn, version } = this.#room.game;
    this.#sent = { color: turn, path, version };
    this.#send(() => this.#room.play(path));
  }

  async #hint() {
    const { fen } = this.#room.game;
    this.#thinking = true;
    this.#draw();
    await this.#attempt(async () => {
      const { path } = await api.analysis(fen, HINT_SECONDS);
      const current = this.#canMove && fen === this.#room.game.fen && !this.#signal.aborted;
      if (!current) return;
      this.#picker.suggest(path);
      if (document.activeElement === byId("hint")) this.#picker.focus(path.at(-1));
    });
    this.#thinking = false;
    this.#draw();
  }

  #bindTools() {
    const [room, signal] = [this.#room, this.#signal];
    const press = (id, action) => onPress(id, action, signal);
    const on = (id, type, listener) => byId(id).addEventListener(type, listener, { signal });
    const claim = (color) => color && this.#send(() => room.claim(color));
    press("hint", () => this.#hint());
    press("pass", () => this.#play([]));
    press("join", () => claim(room.freeSeats[0]));
    on("seats", "click", ({ target }) => claim(target.dataset.claim));
    press("record", () => this.#attempt(() => downloadRecord(room.id)));
    press("copy", copyLink);
    press("undo", () => {
      this.#review(room.game.history.length);
      this.#send(() => room.undo());
    });
    press("rotate", () => {
      this.#extraSixths += 1;
      this.#orient();
    });
    press("share", () => {
      this.#sharing = !this.#sharing;
      this.#draw();
      if (!byId("invite").hidden) byId("copy").focus();
    });
    press("dismiss", () => {
      byId("result").hidden = true;
    });
    press("again", () =>
      this.#send(async () => {
        location.hash = gameHash(await createRoom({ fen: room.game.start }, room.seating));
      }),
    );
    on("follow", "change", ({ target }) => {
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

  #bindReview() {
    const signal = this.#signal;
    const step = (plies) => () => this.#review(this.#position + plies);
    const latest = () => this.#review(this.#room.game.history.length);
    const buttons = { first: () => this.#review(0), back: step(-1), next: step(1), last: latest };
    for (const [id, action] of Object.entries(buttons)) onPress(id, action, signal);
    onPress("resume", latest, signal);
    const keys = { ArrowLeft: buttons.back, ArrowRight: buttons.next };
    const onKey = (event) => {
      const modified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
      if (modified || event.target.closest("#board, input, dialog")) return;
      if (event.key === "Escape") {
        byId("result").hidden = true;
        this.#picker.pick(null);
      }
      keys[event.key]?.();
    };
    document.addEventListener("keydown", onKey, { signal });
  }
}
