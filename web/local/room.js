// One game that lives in this browser, with its computers.

import { sleep } from "../page/dom.js";
import { watch } from "../page/storage.js";
import { capital } from "../page/words.js";
import { HINT_SECONDS, Room } from "../table/room.js";
import { askEngine, askRules } from "./rpc.js";
import { create, load, pathText, save, viewOf } from "./saved.js";

// A level has limits of its own. This only keeps a slow device from making people wait.
const MAX_SECONDS = 5;
const RETRY_MS = 2000;

export class LocalRoom extends Room {
  canRematch = true;
  #saved = null;
  #version = 0;
  #thinking = false;
  #warned = false;

  constructor(id, listeners) {
    super(id, listeners);
    watch(id, () => this.#load(), listeners.signal);
    this.#load();
  }

  /** Plays a path or a text. */
  play(move) {
    return this.#change({}, move);
  }

  undo() {
    return this.#change({ moves: this.#saved.moves.slice(0, this.lastOwnPly) });
  }

  resign(color) {
    return this.#change({ resigned: [...this.#saved.resigned, color] });
  }

  hint() {
    return askEngine("search", this.#saved, { time: HINT_SECONDS });
  }

  /** The id of a new game in which each player has the next colour. */
  rematch() {
    const { computers } = this.#saved;
    const { colors } = this;
    const levels = colors.map((color, index) => [color, computers[colors.at(index - 1)]]);
    const rotated = Object.fromEntries(levels.filter(([, level]) => level));
    return create({ ...this.#saved, computers: rotated });
  }

  record() {
    const day = new Date(this.#saved.created).toJSON()?.slice(0, 10);
    const tags = day ? { Date: day.replaceAll("-", ".") } : {};
    for (const [color, { level, departure }] of Object.entries(this.game.seats)) {
      const person = departure ? "Anonymous, then " : "";
      if (level) tags[capital(color)] = `${person}Sternhalma level ${level}`;
    }
    return askRules("record", this.#saved, tags);
  }

  /** Takes the game from storage, where another tab may have changed it. */
  async #load() {
    try {
      const { saved, view } = await load(this.id);
      this.#adopt(saved, view);
    } catch (error) {
      this.listeners.onMissing(error.message);
    }
  }

  /** Checks a change in the worker, and saves it unless the game has changed meanwhile. */
  async #change(fields, move) {
    const before = this.#saved;
    const view = await viewOf({ ...before, ...fields }, move);
    if (this.listeners.signal.aborted) return;
    if (this.#saved !== before) {
      // An undo or a resignation still stands after a computer's move, but a move does not.
      return move === undefined ? this.#change(fields) : undefined;
    }
    const saved = { ...before, ...fields, moves: view.history.map(({ path }) => pathText(path)) };
    if (!save(this.id, saved, view) && !this.#warned) {
      this.#warned = true;
      this.listeners.onNotice("This browser cannot store the game, so a reload would lose it.");
    }
    this.#adopt(saved, view);
  }

  #adopt(saved, view) {
    this.#saved = saved;
    this.#version += 1;
    this.game = { ...view, version: this.#version, hints: true };
    this.mine = this.colors.filter((color) => !view.seats[color].level);
    this.listeners.onChange();
    if (!this.#thinking) this.#playComputers();
  }

  async #playComputers() {
    const { signal, onNotice } = this.listeners;
    this.#thinking = true;
    while (!signal.aborted && !this.game.termination && !this.myTurn) {
      const { game } = this;
      const limits = { level: game.seats[game.turn].level, time: MAX_SECONDS };
      try {
        const path = await askEngine("search", this.#saved, limits);
        if (this.game === game) await this.play(path);
      } catch (error) {
        onNotice(error.message);
        await sleep(RETRY_MS);
      }
    }
    this.#thinking = false;
  }
}
