"""Records of other boards and camps, and of games that go on for places."""

import json
import re

import pytest

import sternhalma as sh
from sternhalma.records import dumps, loads
from support.variants import RACE, RED_PLACED, greedy_game, starts

STARTS = [*starts(), *starts("anti_block", "play_on")]
# Red has its place, and purple walls green in.
BLOCKED = sh.Position.from_pieces(
    {"red": ["q1"], "green": ["a1"], "purple": ["b1", "b2", "c1", "c3", "i5"]}, rules="play_on"
)


def without_passes(game):
    """The indexes of the plies that a person would write down."""
    turns = enumerate(game.positions[:-1])
    return [index for index, position in turns if position.turn not in position.places]


def typed(game):
    """The record with its round numbers and comments, but no pass of a placed colour."""
    players, words, last = len(game.start.colors), [], 0
    for index in without_passes(game):
        ply, number = game.history[index], index // players + 1
        words += [f"{number}."] * (number != last) + [str(ply), f"{{{ply.comment}}}"]
        last = number
    return dumps(game).split("\n\n")[0] + f"\n{' '.join(words)} {game.winner or '*'}"


@pytest.mark.parametrize("format", ["ccn", "jsonl"])
def test_every_variant_survives_from_its_start_and_from_later(format):
    games = [greedy_game(start, seed, 150) for seed, start in enumerate(STARTS)]
    later = [greedy_game(game.positions[-3], max_plies=9) for game in games]
    assert any(game.start.places for game in later)
    assert loads(dumps(games + later, format=format)) == games + later


def test_a_variant_needs_no_fen_and_its_seating_is_found():
    for seed, start in enumerate(STARTS * 3):
        text = dumps(game := greedy_game(start, seed, 3, "random"))
        assert "FEN" not in text
        assert loads(re.sub(r"\[Players.*\n", "", text)) == [game]


@pytest.mark.parametrize(("moves", "players"), [("m9-l8 e6-f6", 2), ("m9-l8 m5-l5", 3)])
def test_a_hole_of_two_camps_leaves_the_seating_to_the_third_move(moves, players):
    [game] = loads(f'[Rules "camp15"] e5-f5 {moves}')
    assert len(game.start.colors) == players


def test_a_standard_array_is_no_start_of_a_larger_camp():
    fen = f"{sh.Position.start().fen()} camp15"
    assert f'[FEN "{fen}"]' in dumps(sh.Game(start=sh.Position.from_fen(fen)))


@pytest.mark.parametrize("start", [sh.Position.start(3, "camp15"), RED_PLACED])
def test_the_rules_tag_completes_a_fen(start):
    bare = start.fen().replace(f" {start.rules}", "")
    assert loads(f'[Rules "{start.rules}"] [FEN "{bare}"] *')[0].start == start
    with pytest.raises(sh.RecordError, match="but the FEN has"):
        loads(f'[Rules "long_jumps"] [FEN "{start.fen()}"] *')


@pytest.mark.parametrize("players", [3, 4, 6])
def test_placed_passes_may_be_left_out(players):
    start, omitted = sh.Position.start(players, "anti_block,play_on,star37"), 0
    for seed in range(4):
        length = len(greedy_game(start, seed).history)
        for limit in range(length - players, length + 1):
            game = greedy_game(start, seed, limit)
            kept = without_passes(game)
            omitted += limit - len(kept)
            for index in kept:
                game.annotate(f"ply {index}", index)
            line = json.loads(dumps(game, format="jsonl"))
            line["moves"] = [line["moves"][index] for index in kept]
            line["comments"] = [f"ply {index}" for index in kept]
            assert loads(typed(game)) == loads(json.dumps(line)) == [game]
    assert omitted


def test_the_pass_of_a_blocked_colour_is_not_taken_for_a_placed_one():
    game = sh.Game(start=BLOCKED)
    for move in ["pass", "pass", "i5-i6", "pass", "pass", "i6-i7"]:
        game.play(move, "blocked" if game.turn == "green" else None)
        assert loads(dumps(game)) == [game]
    assert loads(typed(game)) == [game]


def test_a_fault_after_omitted_passes_has_its_own_place():
    with pytest.raises(sh.RecordError, match="no piece on i5") as caught:
        loads(f'[FEN "{RACE.fen()}"]\nm5-n1 g5-g4 j1-j2\ng4-g5 i5-i6 g5-g4')
    assert (caught.value.line, caught.value.column) == (3, 7)


def test_omitted_passes_count_towards_the_limit():
    six_plies = "g4-g5 j2-j1 g5-g4 j1-j2\n"
    with pytest.raises(sh.RecordError, match="more than 250,000 plies"):
        loads(f'[FEN "{RACE.fen()}"] m5-n1 g5-g4 j1-j2\n{six_plies * 41_667}')


@pytest.mark.parametrize("rules", ["star73", "camp6", "play_on"])
def test_openspiel_has_none_of_them(rules):
    with pytest.raises(sh.SetupError, match=f"other boards or other camps.*has {rules}"):
        sh.records.to_openspiel(sh.Game(rules=rules))
