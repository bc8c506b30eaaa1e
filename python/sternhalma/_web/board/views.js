// Comparing and checking views by their marbles alone, without the rules.

const same = (a, b) => a.color === b.color && a.path.join() === b.path.join();

const reversed = ({ color, path }) => ({ color, path: path.toReversed() });

const sorted = (pieces) =>
  JSON.stringify(Object.entries(pieces).map(([color, holes]) => [color, holes.toSorted()]));

function piecesAfter(pieces, plies) {
  const moved = { ...pieces };
  for (const { color, path } of plies) {
    moved[color] = moved[color]?.map((hole) => (hole === path[0] ? path.at(-1) : hole)) ?? [];
  }
  return moved;
}

/** Where the marbles stood before these plies. */
export const piecesBefore = (pieces, plies) => piecesAfter(pieces, plies.map(reversed).reverse());

/** The plies to take back, and then those to play, to get from one history to another. */
export function between(from, to) {
  let shared = 0;
  while (shared < Math.min(from.length, to.length) && same(from[shared], to[shared])) shared += 1;
  return { back: from.slice(shared), forward: to.slice(shared) };
}

/** Whether a history leads from an earlier view's marbles to these. */
function leadsTo(earlier, history, pieces) {
  const { back, forward } = between(earlier.history, history);
  return sorted(piecesAfter(piecesBefore(earlier.pieces, back), forward)) === sorted(pieces);
}

/** The histories that a view without one may have: the same, a move more, or a move less. */
function* guesses({ history, turn, legal_moves: moves }) {
  yield history;
  for (const { path } of moves) yield [...history, { color: turn, path }];
  yield history.slice(0, -1);
}

/** A copy of a view with every field filled in, and whether it follows from the earlier one. */
export function complete({ pieces, turn, legal_moves = [], history }, earlier) {
  const candidates = earlier ? (history ? [history] : [...guesses(earlier)]) : [];
  const found = candidates.find((each) => leadsTo(earlier, each, pieces));
  const view = structuredClone({ pieces, turn, legal_moves, history: found ?? history ?? [] });
  return { view, follows: Boolean(found) };
}

/** The message for a colour or a hole of the view that the geometry lacks, or `null`. */
export function mismatch({ pieces, legal_moves = [], history }, geometry) {
  const color = Object.keys(pieces).find((each) => !geometry.colors.includes(each));
  if (color !== undefined) return `the board has no camp for ${color}`;
  const paths = [...legal_moves, ...(history ?? [])].map(({ path }) => path);
  return missingHole([...Object.values(pieces), ...paths].flat(), geometry);
}

export function missingHole(names, geometry) {
  const index = names.findIndex((name) => !geometry.at(name));
  return index < 0 ? null : `the board has no hole ${names[index]}`;
}
