// The geometry, as `GET /v1/board` gives it.

import { rulesText } from "./checks.js";
import { rust } from "./module.js";

export function geometry(given) {
  const rules = rulesText(given);
  const hole = (name) => {
    const [q, r] = rust().axial(name);
    const corner = rust().corner(rules, name) ?? null;
    const neighbors = rust().neighbors(rules, name);
    return { name, q, r, x: q + r / 2, y: (r * Math.sqrt(3)) / 2, corner, neighbors };
  };
  const camps = (color) => [
    color,
    { home: rust().home(rules, color), target: rust().target(rules, color) },
  ];
  return {
    holes: rust().holes(rules).map(hole),
    colors: Object.fromEntries(rust().seats(rules).map(camps)),
  };
}
