// Calls everything that the package exports with seeded, mostly wrong, arguments.

const cyclic = {};
cyclic.path = cyclic;

const ODD = [
  ...[undefined, null, true, Symbol(), () => {}, {}, [], Object.create(null), cyclic, new Map()],
  ...[0, -0, -1, 1, 2, 3, 0.5, 65, 257, 2 ** 31, 2 ** 32, 2 ** 32 + 2, 2 ** 53, 1e308, 5e-324],
  ...[NaN, Infinity, -Infinity, 1n, -1n, 2n ** 64n, new Date(0), new Uint8Array(3)],
  ...["", "2", "\0", "\ud800", "c2-\udc00", "🎲".repeat(99), "-".repeat(9999), "9".repeat(1e6)],
  ...["a0", "a99999999999999999999", "c2-".repeat(200), "red", "c2", "pass", "forfeit"],
  ...[[null], [[]], ["c2"], ["c2", 4], new Array(2 ** 32 - 1), { path: ["\ud800", "e8"] }],
];
const PIECES = [..."/ -,0139RBGYOPx\ud800é", "99999999999", " play_on ", ",camp15", ",star37"];

/** Returns how many calls were answered and refused. Any other error is thrown on. */
export function fuzz({ Engine, Game, Position, SternhalmaError, geometry }, fens, rounds, seed) {
  let state = seed;
  const below = (bound) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % bound;
  };
  const pick = (values) => values[below(values.length)];
  const damaged = (text) => {
    const at = below(text.length + 1);
    return text.slice(0, at) + (below(2) ? pick(PIECES) : "") + text.slice(at + below(3));
  };
  const mostly = (right) => {
    if (below(3) === 0) return pick(ODD);
    return typeof right === "string" && below(3) === 0 ? damaged(right) : right;
  };
  const some = (settings) =>
    Object.fromEntries(
      Object.entries(settings)
        .filter(() => below(2))
        .map(([name, value]) => [name, mostly(value)]),
    );

  let game = new Game();
  let engine = new Engine({ hashMb: 1 });
  const move = () => {
    const legal = pick(game.position.legalMoves()) ?? { move: "pass", path: [] };
    return mostly(pick([legal, legal.move, legal.path, legal.path.join("-")]));
  };
  const rules = () => mostly(Position.fromFen(pick(fens)).rules);
  const hole = () => mostly(pick(game.position.pieces(game.turn)));
  const calls = [
    () => geometry(rules()),
    () => Position.start(mostly(pick([2, 3, 4, 6])), rules()).view(),
    () => new Position(mostly(pick(fens)), pick(ODD)),
    () => game.position.pieces(mostly(game.turn)),
    () => game.position.team(mostly(game.turn)),
    () => game.position.distance(mostly(game.turn)),
    () => game.position.isLegal(move()),
    () => game.position.play(move()).view(),
    () => game.position.jumpChains(hole()).next(),
    () => game.position.perft(pick([...ODD.filter((depth) => depth !== 3), 21])),
    () => game.play(move()),
    () => game.play(move()),
    () => pick([game.undo, game.redo, game.view, game.legalMoves]).call(game),
    () => below(9) || game.concede(mostly(game.turn), mostly("forfeit")),
    () => game.record(mostly(some({ Red: "Ann", [damaged("Event")]: "Cup" }))),
    () => {
      const view = game.view();
      const key = pick(Object.keys(view));
      Game.fromView(mostly({ ...view, [key]: mostly(view[key]) }));
    },
    () => engine.clear(),
    () => {
      const limits = some({ level: 1 + below(5), depth: 64, time: 1, seed: 1, moves: [move()] });
      const nodes = pick([0, 1, 2, 500, 500n, -1, 0.5, "9", 2 ** 53]);
      engine.search(mostly(pick([game, game.position])), { ...limits, nodes });
    },
    () => {
      engine = new Engine({ hashMb: mostly(1) ?? 1 });
    },
    () => {
      game = new Game({ start: Position.fromFen(mostly(pick(fens))) });
    },
    () => {
      const settings = { players: 3, rules: rules(), start: game.start, maxPlies: 5 };
      game = new Game(mostly(some({ ...settings, atLimit: "score" })));
    },
  ];

  const counts = { answered: 0, refused: 0 };
  for (let round = 0; round < rounds; round++) {
    try {
      pick(calls)();
      counts.answered++;
    } catch (error) {
      if (!(error instanceof SternhalmaError) || error.message.length > 1000) throw error;
      counts.refused++;
    }
  }
  return counts;
}
