// The API's geometry in drawing units, and the shapes made from it.

export const SPACING = 40;

export class Geometry {
  constructor({ holes, colors }) {
    const scaled = holes.map((hole) => ({ ...hole, x: hole.x * SPACING, y: hole.y * SPACING }));
    this.holes = new Map(scaled.map((hole) => [hole.name, hole]));
    this.corners = colors;
    /** Clockwise from the top. */
    this.colors = Object.keys(colors);
    this.tips = this.colors.map((color) => this.triangle(color)[0]);
  }

  at(name) {
    return this.holes.get(name);
  }

  /** The tip of a colour's home, then the two ends of its base. */
  triangle(color) {
    const reach = ({ x, y }) => Math.hypot(x, y);
    const home = this.corners[color].home.map((name) => this.at(name));
    const [tip] = home.sort((a, b) => reach(b) - reach(a));
    const away = ({ x, y }) => Math.hypot(x - tip.x, y - tip.y);
    return [tip, ...home.sort((a, b) => away(b) - away(a)).slice(0, 2)];
  }

  /** How many sixths of a clockwise turn put the colour's home at the bottom. */
  sixthsToFace(color) {
    return 3 - this.colors.indexOf(color);
  }

  /** The rounded hexagon that lies `margin` outside the tips. */
  outline(margin) {
    const arcs = this.tips.map(({ x, y }) => {
      const [from, to] = [-1, 1].map((side) => {
        const angle = Math.atan2(y, x) + (side * Math.PI) / 6;
        return `${x + margin * Math.cos(angle)} ${y + margin * Math.sin(angle)}`;
      });
      return `${from}A${margin} ${margin} 0 0 1 ${to}`;
    });
    return `M${arcs.join("L")}Z`;
  }

  /** A line between every two neighbours. */
  lattice() {
    const lines = [...this.holes.values()].flatMap((hole) =>
      hole.neighbors.filter((name) => name > hole.name).map((name) => [hole, this.at(name)]),
    );
    return lines.map(([from, to]) => `M${from.x} ${from.y}L${to.x} ${to.y}`).join("");
  }

  /** The start, control point and end of a hop: a step is straight, and a jump bows. */
  hop(fromName, toName) {
    const [from, to] = [this.at(fromName), this.at(toName)];
    const [dx, dy] = [to.x - from.x, to.y - from.y];
    const jump = !from.neighbors.includes(toName);
    const bow = jump ? (1.05 * SPACING) / Math.hypot(dx, dy) : 0;
    const control = { x: from.x + dx / 2 + dy * bow, y: from.y + dy / 2 - dx * bow };
    return { from, control, to, jump };
  }

  hops(path) {
    return path.slice(1).map((name, index) => this.hop(path[index], name));
  }

  curve(path) {
    const { x, y } = this.at(path[0]);
    const draw = ({ control, to }) => `Q${control.x} ${control.y} ${to.x} ${to.y}`;
    return `M${x} ${y}${this.hops(path).map(draw).join("")}`;
  }
}
