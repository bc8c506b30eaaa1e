"""The package in Node: the stored vectors, and the same answers as Python and the server give."""

import random

import pytest

import sternhalma as sh
from support import variants, vectors
from support.web import built_site, node, view_json

STARTS = list(variants.starts())


def vector_positions():
    names = ("standard.jsonl", "house-rules.jsonl", "variants.jsonl")
    return [sh.Position.from_fen(row["fen"]) for name in names for row in vectors.load(name)]


@pytest.mark.parametrize("name", ["standard", "house-rules", "variants", "teams"])
def test_vectors(name):
    rows = vectors.load(f"{name}.jsonl")
    body = """
        const letter = (color) => color[0].toUpperCase();
        return rows.map((row) => {
          const position = Position.fromFen(row.fen);
          let chains = 0;
          for (const hole of "chains" in row ? position.pieces(position.turn) : []) {
            for (const _ of position.jumpChains(hole)) chains++;
          }
          return {
            about: row.about,
            fen: position.fen(),
            winner: position.winner && letter(position.winner),
            places: position.places.map(letter).join(""),
            moves: position.legalMoves().map(({ path }) => path.join("-") || "pass"),
            perft: row.perft.map((_, index) => position.perft(index + 1)),
            chains,
          };
        });
    """
    expected = [{"places": row["winner"] or "", "chains": 0} | row for row in rows]
    assert node(body, rows=rows) == expected


def test_scored_vectors():
    rows = vectors.load("scored.jsonl")
    body = """
        const letter = (color) => color[0].toUpperCase();
        return rows.map(({ fen }) => {
          const settings = { start: Position.fromFen(fen), maxPlies: 1, atLimit: "score" };
          const { distances, nearest } = new Game(settings).view();
          const steps = Object.entries(distances).map(([color, count]) => [letter(color), count]);
          return [Object.fromEntries(steps), letter(nearest)];
        });
    """
    assert node(body, rows=rows) == [[row["steps"], row["winner"]] for row in rows]


def test_start_vectors():
    rows = vectors.load("start.jsonl")
    body = """
        return rows.map(({ players, perft }) => {
          const start = Position.start(players);
          return { players, fen: start.fen(), perft: perft.map((_, i) => start.perft(i + 1)) };
        });
    """
    assert node(body, rows=rows) == rows


def test_bench_vectors():
    rows = vectors.load("bench.jsonl")
    counts = node("return rows.map((row) => Position.fromFen(row.fen).perft(row.depth))", rows=rows)
    assert counts == [row["leaves"] for row in rows]


def test_solitaire_is_won_on_the_last_move():
    solitaire = vectors.load("solitaire.json")
    body = """
        const game = new Game({ start: Position.fromFen(fen) });
        return moves.map((move) => [game.play(move).path.join("-"), game.winner]);
    """
    *early, last = solitaire["moves"]
    assert node(body, **solitaire) == [*([move, None] for move in early), [last, "red"]]


def test_every_geometry_is_the_servers(api):
    layouts = list({start.rules for start in STARTS})
    found = node("return layouts.map(geometry)", layouts=[*map(str, layouts)])
    expected = [api.get("/v1/board", params={"rules": str(rules)}).json() for rules in layouts]
    assert found == expected
    assert [[*each["colors"]] for each in found] == [[*each["colors"]] for each in expected]


def test_views_are_pythons_and_the_servers(api):
    positions = [*STARTS, variants.RED_PLACED, *vector_positions()]
    fens = [position.fen() for position in positions]
    found = node("return fens.map((fen) => Position.fromFen(fen).view())", fens=fens)
    assert found == [view_json(position) for position in positions]
    assert found == [position.view() for position in positions]
    for view in found[::20]:
        assert view == api.post("/v1/position", json={"fen": view["fen"]}).json()
    assert [tuple(view["pieces"]) for view in found] == [each.colors for each in positions]


def test_every_start_is_pythons():
    settings = [(len(start.colors), str(start.rules)) for start in STARTS]
    found = node("return settings.map((each) => Position.start(...each).fen())", settings=settings)
    assert found == [start.fen() for start in STARTS]


def nearly_legal_moves(position, chance):
    """Routes that go wrong in many ways: cut short, led on, and along the lines from a piece."""
    yield ()
    yield tuple(chance.sample(sh.board.HOLES, 2))
    moves = position.legal_moves()
    for move in chance.sample(moves, min(len(moves), 4)):
        if path := position.path(move):
            yield from (path[:2], (*path, path[0]), (*path, chance.choice(sh.board.HOLES)))
            yield (*path, chance.choice(sh.board.neighbors(path[-1])))
    origin = chance.choice(position.pieces(position.turn))
    q, r = sh.board.axial(origin)
    for length in (1, 2, 4, 6):
        for dq, dr in chance.sample([(1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1)], 3):
            if (landing := sh.board.hole_at(q + length * dq, r + length * dr)) is not None:
                yield origin, landing


def verdict(position, path):
    try:
        position.play("-".join(path) or "pass")
    except sh.IllegalMoveError as error:
        fields = {"reason": error.reason, "segment": error.segment}
        return {"name": "IllegalMoveError", "message": str(error), **fields}
    return None


def test_refusals_are_pythons_and_the_types_name_every_reason():
    chance = random.Random(1)
    cases = [
        (position, [sh.board.name(hole) for hole in path])
        for position in vector_positions()
        for path in nearly_legal_moves(position, chance)
    ]
    body = """
        return cases.map(([fen, path]) => [
          Position.fromFen(fen).isLegal(path),
          refusal(() => Position.fromFen(fen).play(path)),
        ]);
    """
    expected = [verdict(*case) for case in cases]
    found = node(body, cases=[(position.fen(), path) for position, path in cases])
    assert found == [[each is None, each] for each in expected]

    types = (built_site() / "sternhalma.d.ts").read_text()
    declared = types.partition("type Reason =")[2].partition(";")[0].split('"')[1::2]
    assert {each["reason"] for each in expected if each} == set(declared)
