// The API's geometry in drawing units, and the shapes made from it.

export const SPACING = 40;

const reach = ({ x, y }) => Math.hypot(x, y);

/** The tip of a triangle of holes, then the two ends of its base. */
function triangle(holes) {
  const [tip] = holes.toSorted((a, b) => reach(b) - reach(a));
  const away = ({ x, y }) => Math.hypot(x - tip.x, y - tip.y);
  return [tip, ...holes.toSorted((a, b) => away(b) - away(a)).slice(0, 2)];
}

export class Geometry {
  constructor({ holes, colors }) {
    const scaled = holes.map((hole) => ({ ...hole, x: hole.x * SPACING, y: hole.y * SPACING }));
    this.holes = new Map(scaled.map((hole) => [hole.name, hole]));
    this.corners = colors;
    /** Clockwise from the top. */
    this.colors = Object.keys(colors);
    const tips = this.colors.map((color) => this.corner(color)[0]);
    const across = scaled.toSorted((a, b) => a.x - b.x);
    const isStar = tips.length > 2;
    /** The outermost holes, clockwise from the top. */
    this.tips = isStar ? tips : [tips[0], across.at(-1), tips[1], across[0]];
    /** The polygons that together cover the holes: a star's two triangles, or a diamond. */
    this.fields = isStar ? [0, 1].map((odd) => tips.filter((_, i) => i % 2 === odd)) : [this.tips];
    this.reach = reach(tips[0]);
  }

  at(name) {
    return this.holes.get(name);
  }

  /** The triangle of a colour's corner of the board. */
  corner(color) {
    return triangle([...this.holes.values()].filter(({ corner }) => corner === color));
  }

  /** The triangle of a colour's home, which may be smaller or larger than its corner. */
  camp(color) {
    return triangle(this.corners[color].home.map((name) => this.at(name)));
  }

  opposite(color) {
    return this.colors.at(this.colors.indexOf(color) - this.colors.length / 2);
  }

  /** How many sixths of a clockwise turn put the colour's home at the bottom. */
  sixthsToFace(color) {
    return 3 - (6 / this.colors.length) * this.colors.indexOf(color);
  }

  /** The rounded polygon that lies `margin` outside the tips. */
  outline(margin) {
    const { tips } = this;
    const arcs = tips.map((tip, index) => {
      const beside = (from, to) => {
        const angle = Math.atan2(to.y - from.y, to.x - from.x);
        return `${tip.x + margin * Math.sin(angle)} ${tip.y - margin * Math.cos(angle)}`;
      };
      const [before, after] = [tips.at(index - 1), tips[(index + 1) % tips.length]];
      return `${beside(before, tip)}A${margin} ${margin} 0 0 1 ${beside(tip, after)}`;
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
