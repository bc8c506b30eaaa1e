// Numbers that a page puts on holes or moves.

/** The move along a path, such as `q1-m7`. */
export const moveName = (path) => (path.length ? `${path[0]}-${path.at(-1)}` : "pass");

export class Values {
  /** Each a `{path, value, share}`. The share is the value over the largest absolute value. */
  entries;

  /** Takes numbers by the name of a hole, or by a move such as `c2-e8`. */
  constructor(numbers) {
    this.numbers = numbers ?? null;
    const entries = Object.entries(numbers ?? {});
    for (const [key, value] of entries) {
      if (!Number.isFinite(value))
        throw new TypeError(`the value of ${key} is not a finite number`);
    }
    const greatest = Math.max(...entries.map(([, value]) => Math.abs(value))) || 1;
    this.entries = entries
      .filter(([key]) => key !== "pass")
      .map(([key, value]) => ({ path: key.split("-"), value, share: value / greatest }));
  }

  /** The entries of these moves, with the moves' own paths. */
  along(moves) {
    const paths = new Map(moves.map(({ path }) => [moveName(path), path]));
    const known = this.entries.filter(({ path }) => paths.has(moveName(path)));
    return known.map((entry) => ({ ...entry, path: paths.get(moveName(entry.path)) }));
  }

  /** A hole or a path in words, with its number if it has one. */
  label(path) {
    const entry = this.entries.find((each) => moveName(each.path) === moveName(path));
    return path.join("–") + (entry ? `: ${Number(entry.value.toPrecision(3))}` : "");
  }
}
