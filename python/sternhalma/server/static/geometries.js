// The server's boards, each fetched once.

import { api } from "./api.js";
import { Geometry } from "./geometry.js";

const loaded = new Map();

/** The geometry for a text of rules. The same text gets the same object. */
export async function loadGeometry(rules) {
  if (!loaded.has(rules)) loaded.set(rules, new Geometry(await api.board(rules)));
  return loaded.get(rules);
}
