// The engine's review of a finished game: the graph, the worst moves, and a verdict on each move.

import { byId, chip, html, setText, svg } from "../page/dom.js";
import { describePly, moveText, sideName } from "../page/words.js";
import { isAutoPass, sidesOf } from "./room.js";

// In hundredths of a move. Searches of different depths disagree about smaller losses.
const GOOD_BELOW = 30;
const MISTAKE_FROM = 100;
const WORST = 3;
// The least lead, in hundredths of a move, that reaches the edge. An even game then looks even.
const MIN_RANGE = 300;

const inMoves = (score) => `${(Math.abs(score) / 100).toFixed(1)} moves`;

const worst = (plies) =>
  plies
    .filter(({ loss }) => loss >= MISTAKE_FROM)
    .sort((a, b) => b.loss - a.loss)
    .slice(0, WORST);

function verdict({ team, path, best_path: best, loss, lead }) {
  const standing = `${sideName(team)} is ${inMoves(lead)} ${lead < 0 ? "behind" : "ahead"}.`;
  if (loss < GOOD_BELOW) return `${moveText(path)} is ${loss ? "good" : "best"}. ${standing}`;
  return `${moveText(path)} loses ${inMoves(loss)}; ${moveText(best)} was better. ${standing}`;
}

function mistakeButton(ply) {
  const label = `Move ${ply.number}: ${describePly(ply)}, losing ${inMoves(ply.loss)}`;
  const attributes = { type: "button", "data-plies": ply.number, "aria-label": label };
  const loss = html("small", {}, `−${(ply.loss / 100).toFixed(1)}`);
  return html("button", attributes, chip(ply.color), moveText(ply.path), loss);
}

const percent = (part) => `${(100 * part).toFixed(2)}%`;

/** Between two sides, the lead is one line, seen from the first. Among more, each has its own. */
function drawGraph(colors, plies, marked) {
  const isDuel = colors.length === 2;
  const lead = ({ team, lead }) => (isDuel && team[0] !== colors[0] ? -lead : lead);
  const leads = plies.map(lead);
  const [high, low] = [Math.max(MIN_RANGE, ...leads), Math.min(-MIN_RANGE, ...leads)];
  const total = plies.at(-1).number;
  const height = (value) => 0.08 + (0.84 * (high - value)) / (high - low);
  const point = (ply) => `${ply.number / total} ${height(lead(ply))}`;
  const zero = height(0);

  const line = (own, name) => svg("polyline", { class: name, points: own.map(point).join(" ") });
  const area = (color, side) => {
    const points = `0 ${zero} ${plies.map(point).join(" ")} 1 ${zero}`;
    const [y, size] = side ? [zero, 1 - zero] : [0, zero];
    // A nested picture clips the area to this colour's side of the axis.
    const half = { y, height: size, width: 1, viewBox: `0 ${y} 1 ${size}` };
    return svg("svg", half, svg("polygon", { class: `area ${color}`, points }));
  };
  const ownLine = (color) =>
    line(
      plies.filter((ply) => ply.team[0] === color),
      `lead ${color}`,
    );
  const curves = isDuel ? [...colors.map(area), line(plies, "lead")] : colors.map(ownLine);
  const axis = svg("path", { class: "axis", d: `M0 ${zero}H1` });
  const dot = (ply) => {
    const [cx, cy] = [percent(ply.number / total), percent(height(lead(ply)))];
    return svg("circle", { class: `mistake ${ply.color}`, cx, cy, r: 4 });
  };
  const stretched = { viewBox: "0 0 1 1", preserveAspectRatio: "none" };
  return [svg("svg", stretched, axis, ...curves), ...marked.map(dot)];
}

export class Review {
  /** The numbers, from 1, of each colour's worst plies. */
  mistakes;
  #plies;

  /** `verdicts` has `{best_path, loss, lead}` for each ply of the game. */
  constructor(game, verdicts, mine) {
    const colors = Object.keys(game.seats);
    const sides = sidesOf(game);
    const teamOf = (color) => sides.find((team) => team.includes(color));
    this.#plies = verdicts
      .map((each, index) => ({ ...each, number: index + 1 }))
      .map((ply) => ({ ...ply, team: teamOf(ply.color) }))
      .filter(({ number }) => !isAutoPass(game, number - 1));
    const own = (color) => this.#plies.filter((ply) => ply.color === color);
    const marked = colors.flatMap((color) => worst(own(color)));
    this.mistakes = new Set(marked.map(({ number }) => number));
    const isOneSide = new Set(mine.map(teamOf)).size === 1;
    const listed = worst(isOneSide ? mine.flatMap(own) : this.#plies);
    const title = isOneSide ? "Your worst moves" : "The worst moves";
    const praise = `${isOneSide ? "None of your moves" : "No move"} lost as much as a whole move.`;
    setText("mistakes-title", listed.length ? title : praise);
    byId("mistakes").replaceChildren(...listed.map(mistakeButton));
    const firsts = sides.map(([first]) => first);
    byId("graph").replaceChildren(...drawGraph(firsts, this.#plies, marked));
    byId("graph-cursor").max = this.#plies.at(-1).number;
  }

  /** Shows the verdict on the last of `shown` plies. Returns the better path, if any. */
  show(shown) {
    const ply = this.#plies.findLast(({ number }) => number <= shown);
    const cursor = byId("graph-cursor");
    cursor.value = shown;
    cursor.setAttribute("aria-valuetext", shown ? `Move ${shown}` : "The start");
    setText("verdict", ply ? verdict(ply) : "Step through the game, or pick a point on the graph.");
    return ply?.loss >= GOOD_BELOW ? ply.best_path : null;
  }
}
