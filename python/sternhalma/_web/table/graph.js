// A graph of the lead over a game, drawn from the plies of a review.

import { svg } from "../page/dom.js";

// The least lead, in hundredths of a move, that reaches the edge. An even game then looks even.
const MIN_RANGE = 300;

const percent = (part) => `${(100 * part).toFixed(2)}%`;

/** Between two, the lead is one line, seen from the first colour. Among more, each has its own. */
export function drawGraph(colors, plies, marked) {
  const isDuel = colors.length === 2;
  const lead = ({ color, lead }) => (isDuel && color !== colors[0] ? -lead : lead);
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
      plies.filter((ply) => ply.color === color),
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
