"""Simulation on every board and camp, and in play for places, against the reference."""

import copy
import math
import pickle
import random
import textwrap
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import sternhalma as sh
from sternhalma import encoding, reference
from support import cli, kernels, vectors, views
from support.batches import follow_the_reference
from support.positions import HOUSE_RULES, LAYOUTS, SCALE, player_counts
from support.views import moves_by_action

ROWS = [reference.Position.from_fen(row["fen"]) for row in vectors.load("variants.jsonl")]


def drawn_games():
    """Each board and camp plain for two, then under drawn rules for as many as can play."""
    chance = random.Random(1)
    for layout in LAYOUTS:
        yield 2, layout
        for _ in range(SCALE):
            words = chance.sample(HOUSE_RULES, chance.randint(0, 3))
            rules = replace(layout, play_on=chance.random() < 0.7, **dict.fromkeys(words, True))
            yield chance.choice(player_counts(rules)[-2:]), rules


GAMES = list(drawn_games())
every_game = pytest.mark.parametrize(("players", "rules"), GAMES, ids=str)


def native(position):
    return sh.Position.from_fen(position.fen())


def seats_by_place(position):
    seats = [position.colors.index(color) for color in position.places]
    return seats + [-1] * (len(position.colors) - len(seats))


@cache
def finished_game(players, rules):
    result = sh.simulate(20, players, "greedy:noise=0.1", 1, rules=rules, keep_moves=True)
    return result.game(np.flatnonzero(result.winners >= 0)[0])


@every_game
@pytest.mark.parametrize(("agent", "max_plies"), [("random", 25), ("greedy", 600)])
def test_games_replay_under_the_reference(players, rules, agent, max_plies):
    result = sh.simulate(9, players, agent, 2, rules=rules, max_plies=max_plies, keep_moves=True)
    for index in range(len(result)):
        game = result.game(index)
        # The reference replays one whole game, and the last plies of the others.
        first = 0 if index == 0 else max(0, len(game.history) - 3)
        position = reference.Position.from_fen(game.positions[first].fen())
        for ply in game.history[first:]:
            position = position.play(ply.path)
        assert (game.position.fen(), game.places) == (position.fen(), position.places)
        assert result.places[index].tolist() == seats_by_place(position)
        assert result.winners[index] == (result.places[index, 0] if position.winner else -1)
        assert position.winner or result.plies[index] == max_plies


@every_game
def test_a_batch_follows_the_reference(players, rules):
    positions = finished_game(players, rules).positions
    assert "finished" in follow_the_reference(positions[-2], "greedy", 3 * players, 3 * players)
    assert follow_the_reference(positions[len(positions) // 3], "random", 2, 3)


@pytest.mark.parametrize("players", [3, 4, 6])
def test_places_are_paid_at_the_end_and_not_on_truncation(players):
    positions = finished_game(players, "anti_block,play_on,star37").positions
    first_place = next(index for index, position in enumerate(positions) if position.places)
    assert follow_the_reference(positions[first_place - 1], "greedy", 99, 99) >= {"finished"}
    placed = sh.Position.from_pieces(
        {color: [hole] for color, hole in zip(positions[0].colors, range(56, 62), strict=False)},
        rules="play_on",
        places=["red"],
    )
    assert follow_the_reference(placed, "random", 4, 9) == {"truncated"}


def test_rewards_are_evenly_spaced():
    pieces = {"red": ["i4"], "yellow": ["i5"], "blue": ["e5"], "purple": ["i6"]}
    start = sh.Position.from_pieces(pieces, "blue", "play_on", places=["purple", "red"])
    step = sh.Batch(1, start=start).step([encoding.encode(start, "e5-d1")])
    assert step.rewards[0] == pytest.approx([1 / 3, -1, -1 / 3, 1])


def trace(batch, steps):
    arrays = [array for _ in range(steps) for array in batch.step(batch.sample("greedy:noise=.1"))]
    return [array.tobytes() for array in (*arrays, batch.action_mask())]


@pytest.mark.parametrize("clone", [copy.copy, lambda batch: pickle.loads(pickle.dumps(batch))])
@pytest.mark.parametrize("rules", ["camp15,play_on", "anti_block,play_on,star37"])
@pytest.mark.parametrize("autoreset", [True, False])
def test_a_copy_of_a_batch_keeps_the_places(clone, rules, autoreset):
    batch = sh.Batch(20, 3, seed=1, rules=rules, autoreset=autoreset)
    for _ in range(1000):
        trace(batch, 1)
        if sum(bool(batch.position(index).places) for index in range(20)) > 3:
            break
    else:
        pytest.fail("too few games have a placed colour")
    twin = clone(batch)
    assert trace(twin, 60) == trace(batch, 60)


@pytest.mark.parametrize("rules", ["camp15", "camp10,star73", "diamond25"])
def test_exactly_the_masked_actions_are_accepted(rules):
    positions = finished_game(2, rules).positions
    batch, accepted = sh.Batch(1, start=positions[len(positions) // 2]), []
    for action in range(1818):
        with suppress(sh.IllegalMoveError):
            batch.step([action])
            accepted.append(action)
            batch.reset()
    assert accepted == np.flatnonzero(batch.action_mask()).tolist()


def test_actions_of_the_vectors():
    seen = set()
    for position in ROWS:
        ours, moves = native(position), moves_by_action(position)
        assert np.array_equal(encoding.observe(ours), views.observation(position))
        assert {encoding.encode(ours, move): move for move in moves.values()} == moves
        assert {action: encoding.decode(ours, action) for action in moves} == moves
        assert all(action < encoding.action_count(ours.rules) for action in moves)
        seen |= {(action > 1210, move == sh.Move.PASS) for action, move in moves.items()}
    assert seen == {(False, False), (False, True), (True, False)}


def test_only_fifteen_pieces_need_more_actions():
    for rules in LAYOUTS:
        assert encoding.action_count(rules) == (1816 if rules.camp == 15 else 1211)
    with pytest.raises(sh.SetupError, match="action must be"):
        encoding.decode(sh.Position.start(2, "camp15"), 1816)


@pytest.mark.parametrize("rules", LAYOUTS, ids=str)
def test_random_is_uniform(rules):
    positions = finished_game(2, rules).positions
    start = positions[len(positions) // 2]
    moves = moves_by_action(reference.Position.from_fen(start.fen()))
    games = 100 * len(moves)
    played = sh.simulate(games, None, "random", 3, start=start, max_plies=1, keep_moves=True).moves
    sampled = sh.Batch(games, start=start, seed=3).sample("random")
    for seen in (
        Counter(sh.Move(*move) for move in played.tolist()),
        Counter(moves[action] for action in sampled.tolist()),
    ):
        assert seen.keys() == set(moves.values())
        chi_squared = sum((count - 100) ** 2 / 100 for count in seen.values())
        assert chi_squared < len(moves) + 5 * math.sqrt(2 * len(moves))


def test_every_kernel_and_thread_count_plays_the_same():
    """The tests above check the fastest kernel, and this holds the others to it."""
    code = f"""
        import hashlib, sternhalma as sh
        for players, rules in {[(players, str(rules)) for players, rules in GAMES]}:
            digest = hashlib.sha256()
            for agent in "random", "greedy:noise=0.1":
                settings = dict(rules=rules, max_plies=400, threads=THREADS)
                result = sh.simulate(19, players, agent, 1, keep_moves=True, **settings)
                digest.update(result.moves.tobytes() + result.places.tobytes())
                batch = sh.Batch(19, players, 1, **settings)
                for _ in range(60):
                    step = batch.step(batch.sample(agent))
                    for array in *step, *batch.legal_actions(), batch.action_mask():
                        digest.update(array)
            print(players, rules, digest.hexdigest()[:16])
    """
    runs = [(sh.kernel(), 3), *((kernel, 1) for kernel in kernels.available(sh.kernel()))]
    first, *others = (
        cli.python(f"THREADS = {threads}" + textwrap.dedent(code), STERNHALMA_KERNEL=kernel)
        for kernel, threads in runs
    )
    for other in others:
        assert other.splitlines() == first.splitlines()


@pytest.mark.parametrize("termination", ["truncated", "resignation"])
def test_a_game_that_is_cut_short_keeps_its_places(termination):
    pieces = {"red": ["m5"], "green": ["i4"], "purple": ["i6"]}
    start = sh.Position.from_pieces(pieces, rules="play_on")
    game = sh.Game(start=start, max_plies=2)
    game.play("m5-n1")
    assert (game.places, game.winner, game.is_over) == (("red",), None, False)
    if termination == "truncated":
        game.play("i4-i3")
    else:
        game.concede("green")
    for each in game, pickle.loads(pickle.dumps(game)):
        assert (each.places, each.winner, each.termination) == (("red",), None, termination)


def test_undo_gives_a_place_back():
    game = copy.copy(finished_game(3, "play_on,star37"))
    assert (len(game.places), game.places[0]) == (3, game.winner)
    game.undo()
    assert (len(game.places), game.winner) == (1, None)
    game.redo()
    assert len(game.places) == 3
