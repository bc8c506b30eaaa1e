"""The stored vectors, on both implementations."""

from contextlib import suppress

import pytest

import sternhalma as sh
from sternhalma import reference
from support import vectors
from support.holes import holes, path_text
from support.positions import SCALE

ROWS = [
    pytest.param(row, id=f"{name}:{line}")
    for name in ("standard.jsonl", "house-rules.jsonl", "variants.jsonl", "teams.jsonl")
    for line, row in enumerate(vectors.load(name), 1)
]
STARTS = [pytest.param(row, id=str(row["players"])) for row in vectors.load("start.jsonl")]


def check_perft(position, counts, budget):
    assert position.perft(0) == 1
    for depth, count in enumerate(counts, 1):
        if count <= budget:
            assert position.perft(depth) == count, f"depth {depth}"


def scored(position):
    """The places of a game whose ply limit falls on this position, after a step or a pass."""
    mover = position.colors[position.colors.index(position.turn) - 1]
    pieces = {color: set(position.pieces(color)) for color in position.colors}
    steps = [(start, end) for end in pieces[mover] for start in sh.board.neighbors(end)]
    places = position.places if position.rules.play_on else None
    for move in [(), *steps]:
        with suppress(sh.SternhalmaError):
            before = pieces | {mover: pieces[mover] ^ set(move)}
            start = sh.Position.from_pieces(before, mover, position.rules, places=places)
            game = sh.Game(start=start, max_plies=1, at_limit="score")
            game.play(move)
            if game.position == position:
                assert (game.termination, game.winner) == ("adjudication", game.places[0])
                return game.places
    pytest.fail("no step leads to the position")


@pytest.mark.parametrize("row", ROWS)
def test_row(implementation, row):
    position = implementation.from_fen(row["fen"])
    assert position.fen() == row["fen"]
    assert (position.winner and position.winner[0].upper()) == row["winner"]
    places = "".join(color[0].upper() for color in position.places)
    assert places == row.get("places", row["winner"] or "")
    assert [path_text(position.path(move)) for move in position.legal_moves()] == row["moves"]
    assert position.count_moves() == len(row["moves"])

    budget = (500 * SCALE) if implementation is reference.Position else 10**9
    check_perft(position, row["perft"], budget)
    if "chains" in row and row["chains"] <= budget:
        origins = position.pieces(position.turn)
        assert sum(1 for hole in origins for _ in position.jump_chains(hole)) == row["chains"]


@pytest.mark.parametrize("row", STARTS)
def test_start(implementation, row):
    position = implementation.start(row["players"])
    assert position.fen() == row["fen"]
    check_perft(position, row["perft"], 5_000 if implementation is reference.Position else 10**8)


@pytest.mark.parametrize("row", vectors.load("scored.jsonl"), ids=lambda row: row["fen"][-20:])
def test_score(implementation, row):
    position = implementation.from_fen(row["fen"])
    assert {color[0].upper(): position.distance(color) for color in position.colors} == row["steps"]
    places = position.scored_places() if implementation is reference.Position else scored(position)
    letters = "".join(color[0].upper() for color in places)
    assert (letters[0], letters) == (row["winner"], row["places"])


def test_solitaire_is_won_on_the_last_move(implementation):
    solitaire = vectors.load("solitaire.json")
    position = implementation.from_fen(solitaire["fen"])
    for move in solitaire["moves"]:
        assert position.winner is None
        position = position.play(move)
        assert position.color_at(holes(move)[-1]) is sh.Color.RED
    assert position.winner is sh.Color.RED
