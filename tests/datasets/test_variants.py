"""Datasets of other boards and camps, and of games that go on for places."""

import numpy as np

import sternhalma as sh
from sternhalma import datasets
from support.cli import run
from support.variants import greedy_game, starts

PLACES = {"players": 4, "rules": "anti_block,play_on,star37", "seed": 1, "max_plies": 44}


def test_every_variant_survives(tmp_path):
    games = [greedy_game(start, max_plies=80) for start in (*starts(), *starts("play_on"))]
    datasets.write(tmp_path / "games", games)
    assert list(datasets.read(tmp_path / "games")) == games


def test_fifteen_pieces_have_wider_masks_in_batches_of_their_own(tmp_path):
    games = [greedy_game(sh.Position.start(2, rules), max_plies=9) for rules in ("camp15", "")]
    datasets.write(tmp_path / "games", games)
    wide, usual = datasets.read_arrays(tmp_path / "games")
    assert (wide.mask.shape, usual.mask.shape) == ((9, 1816), (9, 1211))
    assert np.array_equal(wide.mask, sh.Batch.from_positions(games[0].positions[:9]).action_mask())
    moves = map(sh.encoding.decode, games[0].positions, wide.action)
    assert list(moves) == [ply.move for ply in games[0].history]


def test_the_outcome_is_the_reward_of_the_place(tmp_path):
    datasets.generate(tmp_path / "games", 30, **PLACES)
    games = list(datasets.read(tmp_path / "games"))
    assert {game.termination for game in games} == {"finished", "truncated"}
    expected = [
        1 - 2 * game.places.index(ply.color) / 3 if game.winner else 0
        for game in games
        for ply in game.history
    ]
    [examples] = datasets.read_arrays(tmp_path / "games")
    assert np.allclose(examples.outcome, expected)


def test_totals_count_every_place(tmp_path):
    datasets.generate(tmp_path / "games", 30, **PLACES, shard_size=20)
    totals, games = sh.summarize(30, **PLACES), list(datasets.read(tmp_path / "games"))
    assert datasets.summarize(tmp_path / "games") == totals
    for seat in totals["seats"]:
        taken = [game.places.index(seat["color"]) for game in games if seat["color"] in game.places]
        assert seat["places"] == [taken.count(place) for place in range(4)]
    flags = (f"--{name.replace('_', '-')}={value}" for name, value in PLACES.items())
    rows = [line.split() for line in run("simulate", 30, *flags).out.splitlines()]
    assert ["red", *map(str, totals["seats"][0]["places"])] in rows
