// The engine's review of a finished game: the graph, the worst moves, and a verdict on each move.

import { byId, chip, html, setText } from "../page/dom.js";
import { capital, describePly, moveText } from "../page/words.js";
import { drawGraph } from "./graph.js";
import { isUnasked } from "./places.js";

// In hundredths of a move. Searches of different depths disagree about smaller losses.
const GOOD_BELOW = 30;
const MISTAKE_FROM = 100;
const WORST = 3;

const inMoves = (score) => `${(Math.abs(score) / 100).toFixed(1)} moves`;

const worst = (plies) =>
  plies
    .filter(({ loss }) => loss >= MISTAKE_FROM)
    .sort((a, b) => b.loss - a.loss)
    .slice(0, WORST);

function verdict({ color, path, best, loss, lead }) {
  const standing = `${capital(color)} is ${inMoves(lead)} ${lead < 0 ? "behind" : "ahead"}.`;
  if (loss < GOOD_BELOW) return `${moveText(path)} is ${loss ? "good" : "best"}. ${standing}`;
  return `${moveText(path)} loses ${inMoves(loss)}; ${moveText(best)} was better. ${standing}`;
}

function mistakeButton(ply) {
  const label = `Move ${ply.number}: ${describePly(ply)}, losing ${inMoves(ply.loss)}`;
  const attributes = { type: "button", "data-plies": ply.number, "aria-label": label };
  const loss = html("small", {}, `−${(ply.loss / 100).toFixed(1)}`);
  return html("button", attributes, chip(ply.color), moveText(ply.path), loss);
}

export class Review {
  /** The numbers, from 1, of each colour's worst plies. */
  mistakes;
  #plies;

  /** `verdicts` has `{best, loss, lead}` for each ply of the game, where `best` is a path. */
  constructor(game, verdicts, mine) {
    const colors = Object.keys(game.seats);
    this.#plies = verdicts
      .map((each, index) => ({ ...game.history[index], ...each, number: index + 1 }))
      .filter(({ number }) => !isUnasked(game, number - 1));
    const own = (color) => this.#plies.filter((ply) => ply.color === color);
    const marked = colors.flatMap((color) => worst(own(color)));
    this.mistakes = new Set(marked.map(({ number }) => number));
    const listed = worst(mine.length === 1 ? own(mine[0]) : this.#plies);
    const title = mine.length === 1 ? "Your worst moves" : "The worst moves";
    setText("mistakes-title", listed.length ? title : "No move lost as much as a whole move.");
    byId("mistakes").replaceChildren(...listed.map(mistakeButton));
    byId("graph").replaceChildren(...drawGraph(colors, this.#plies, marked));
    byId("graph-cursor").max = this.#plies.at(-1).number;
  }

  /** Speaks of the last of `shown` plies. Returns the better path, if there is one to draw. */
  show(shown) {
    const ply = this.#plies.findLast(({ number }) => number <= shown);
    const cursor = byId("graph-cursor");
    cursor.value = shown;
    cursor.setAttribute("aria-valuetext", shown ? `Move ${shown}` : "The start");
    setText("verdict", ply ? verdict(ply) : "Step through the game, or pick a point on the graph.");
    return ply?.loss >= GOOD_BELOW ? ply.best : null;
  }
}
