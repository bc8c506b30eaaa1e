"""The Rust core against the plain-Python reference, on drawn positions."""

import random
from collections import Counter
from dataclasses import replace
from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sternhalma as sh
from sternhalma import reference
from sternhalma.board import HOLES, holes, target
from support.holes import LINES, distances, path_text, target_tip
from support.positions import (
    KINDS,
    MAX_CHAINS,
    SEATINGS,
    any_rules,
    fens,
    fifteen_pieces,
    house_rules,
    in_teams,
    play_for_places,
    player_counts,
    seeded,
    seeds,
    standard_rules,
)

REASONS = {
    *("game_over", "pass_not_forced", "no_piece", "not_your_piece"),
    *("off_board", "revisit", "occupied", "step_in_chain", "not_a_jump", "unreachable"),
    *("no_support", "obstructed", "target_lock", "no_foreign_stops", "finish_chains"),
}

every_kind = pytest.mark.parametrize("kind", KINDS)
RULE_SETS = {
    "standard": standard_rules,
    "house": house_rules,
    "any": any_rules,
    "fifteen": fifteen_pieces,
    "places": play_for_places,
    "teams": in_teams,
}
every_rule_set = pytest.mark.parametrize("rules", RULE_SETS.values(), ids=RULE_SETS)


def both(fen):
    return sh.Position.from_fen(fen), reference.Position.from_fen(fen)


def outcome(position):
    return position.fen(), position.winner, position.places, position.is_auto_pass


def describe(position):
    moves = position.legal_moves()
    origins = [hole for color in position.colors for hole in position.pieces(color)]
    return {
        "fen": position.fen(),
        "turn": position.turn,
        "colors": position.colors,
        "rules": position.rules,
        "winner": position.winner,
        "places": position.places,
        "is_auto_pass": position.is_auto_pass,
        "teams": [position.team(color) for color in position.colors],
        "pieces": [position.pieces(color) for color in sh.Color],
        "board": [position.color_at(hole) for hole in HOLES],
        "moves": moves,
        "count": position.count_moves(),
        "paths": [position.path(move) for move in moves],
        "destinations": [position.destinations(hole) for hole in origins],
        "chains": [list(islice(position.jump_chains(hole), MAX_CHAINS)) for hole in origins],
    }


@every_kind
@every_rule_set
@seeded(20)
@given(data=st.data())
def test_moves_paths_chains_and_winners_agree(kind, rules, data):
    native, plain = both(data.draw(fens(kind, rules)))
    assert describe(native) == describe(plain)
    pieces = {color: plain.pieces(color) for color in plain.colors}
    places = plain.places if plain.rules.play_on else None
    assert sh.Position.from_pieces(pieces, plain.turn, plain.rules, places=places) == native
    for move in native.legal_moves()[::7]:
        ours, theirs = native.play(move), plain.play(move)
        assert outcome(ours) == outcome(theirs)


@seeded(60)
@given(st.dictionaries(st.sampled_from(sh.Color), st.booleans(), min_size=2))
def test_the_winner_agrees_when_several_colors_qualify(arrived):
    pieces = {
        c: [target_tip(c) if there else 56 + n] for n, (c, there) in enumerate(arrived.items())
    }
    for turn in pieces:
        expected = reference.Position.from_pieces(pieces, turn).winner
        assert sh.Position.from_pieces(pieces, turn).winner == expected


def packed_targets(rng, rules):
    """A star whose targets hold a mix of colours, and are full but for a hole or two."""
    colors = SEATINGS[rng.choice(player_counts(rules)[-2:])]
    spots = [hole for color in colors for hole in sorted(target(color, rules))]
    owners = [color for color in colors for _ in range(rules.camp)]
    # A few swaps leave some colours wholly in their targets.
    for _ in range(rng.choice([1, 3, 30])):
        first, second = rng.choices(range(len(owners)), k=2)
        owners[first], owners[second] = owners[second], owners[first]
    for index in rng.sample(range(len(spots)), min(len(spots), rng.randint(1, 4))):
        free = set(holes(rules)) - set(spots)
        spots[index] = min(free, key=lambda h: distances(spots[index])[h] + rng.random())
    return {c: [h for h, owner in zip(spots, owners, strict=True) if owner is c] for c in colors}


def test_places_agree_when_several_colors_qualify_at_once():
    reached = set()

    @seeded(120)
    @given(play_for_places, st.booleans(), seeds)
    def compare(rules, play_on, seed):
        rules = replace(rules, anti_block=True, finish_chains=False, play_on=play_on)
        rng = random.Random(f"{seed} {rules}")
        pieces = packed_targets(rng, rules)
        turn = rng.choice(list(pieces))
        native = sh.Position.from_pieces(pieces, turn, rules)
        plain = reference.Position.from_pieces(pieces, turn, rules)
        assert outcome(native) == outcome(plain)
        if len(plain.places) > 1 and plain.winner is None:
            reached.add("several at the set-up")
        for move in plain.legal_moves():
            after = plain.play(move)
            assert outcome(native.play(move)) == outcome(after)
            new = after.places[len(plain.places) :]
            if new and new[0] != turn:
                reached.add("by a rival's move")
            if len(new) > 1:
                reached.add("several by one move")
        assert native.perft(2, threads=1) == perft_by_playing(native, 2)

    compare()
    assert reached == {"several at the set-up", "by a rival's move", "several by one move"}


def test_the_endings_of_teams_agree():
    reached = set()

    @seeded(200)
    @given(in_teams, st.booleans(), seeds)
    def compare(rules, anti_block, seed):
        rules = replace(rules, anti_block=anti_block, finish_chains=False)
        rng = random.Random(f"{seed} {rules}")
        pieces = packed_targets(rng, rules)
        turn = rng.choice(list(pieces))
        native, plain = both(reference.Position.from_pieces(pieces, turn, rules).fen())
        assert outcome(native) == outcome(plain)
        assert native.legal_moves() == plain.legal_moves()
        if plain.is_auto_pass:
            reached.add("a partner waits")
        for move in plain.legal_moves():
            after = plain.play(move)
            assert outcome(native.play(move)) == outcome(after)
            if after.winner:
                reached.add("own move" if turn in after.team(after.winner) else "a rival's move")
        for color in plain.colors:
            owners = set(map(plain.color_at, target(color, rules)))
            if anti_block and None not in owners and owners >= set(plain.team(color)):
                reached.add("a partner in a full target")
        assert native.perft(2, threads=1) == perft_by_playing(native, 2)

    compare()
    assert reached == {
        "a partner waits",
        "own move",
        "a rival's move",
        "a partner in a full target",
    }


@every_kind
@seeded(20)
@given(data=st.data())
def test_distances_and_scores_agree(kind, data):
    native, plain = both(data.draw(fens(kind, any_rules | play_for_places | in_teams)))
    game = sh.Game(start=native, max_plies=1, at_limit="score")
    if moves := plain.legal_moves():
        plain = plain.play(game.play(data.draw(st.sampled_from(moves))))
    assert list(map(game.position.distance, plain.colors)) == list(
        map(plain.distance, plain.colors)
    )
    assert (game.winner, game.places) == (plain.scored_places()[0], plain.scored_places())
    assert game.termination == ("finished" if plain.winner else "adjudication")


def perft_by_playing(position, depth):
    if depth == 1:
        return len(position.legal_moves())
    return sum(perft_by_playing(position.play(m), depth - 1) for m in position.legal_moves())


@every_kind
@every_rule_set
@seeded(8)
@given(data=st.data())
def test_small_perfts_agree(kind, rules, data):
    native, plain = both(data.draw(fens(kind, rules)))
    for depth in (1, 2, 3, 4):
        expected = plain.divide(depth)
        assert native.divide(depth) == expected
        assert native.perft(depth, threads=1) == sum(expected.values())
        if sum(expected.values()) > 40:
            break


@every_kind
@every_rule_set
@seeded(15)
@given(data=st.data())
def test_perft_counts_what_playing_the_moves_finds(kind, rules, data):
    """Perft has its own routine for the last plies. This goes deeper than the reference can."""
    position = sh.Position.from_fen(data.draw(fens(kind, rules)))
    for depth in (2, 3, 4, 5):
        expected = perft_by_playing(position, depth)
        assert position.perft(depth, threads=1) == expected
        if expected > (200 if position.rules.finish_chains else 1_000):
            break
    assert position.perft(depth, threads=2, hash_mb=1) == expected


def hole_in_line(rng, hole):
    line = rng.choice([line for line in LINES[hole] if line])
    return line[min(rng.choice([0, 1, 1, 1, 2, 3, 3, 5]), len(line) - 1)]


def mutate(rng, path):
    cut = rng.randrange(1, len(path))
    return rng.choice(
        [
            path,
            path[: cut + 1],
            (path[0], path[cut]),
            (*path, rng.choice(path)),
            (*path, hole_in_line(rng, path[-1])),
            (*path[:cut], hole_in_line(rng, path[cut - 1]), *path[cut + 1 :]),
            (*path[:cut], rng.choice(HOLES), *path[cut:]),
        ]
    )


def attempts(rng, position):
    """Paths that are legal, nearly legal, and random."""
    pieces = {color: position.pieces(color) for color in position.colors}
    origins = pieces[position.turn]
    # Chains that only the other rules or a smaller board forbid are the nearest misses of all.
    rules = position.rules
    lax_rules = sh.Rules(long_jumps=rules.long_jumps, camp=max(10, rules.camp))
    lax = reference.Position.from_pieces(pieces, position.turn, lax_rules)
    chains = [chain for hole in origins for chain in islice(lax.jump_chains(hole), 20)]
    yield ()
    yield tuple(rng.choices(HOLES, k=rng.randint(2, 4)))
    for origin in rng.choices(origins, k=4):
        yield origin, rng.choice(HOLES)
        yield origin, hole_in_line(rng, origin)
        for line in LINES[origin]:
            if len(line) > 3 and position.rules.long_jumps and position.color_at(line[1]):
                yield origin, line[3]
    for chain in rng.choices(chains, k=20) if chains else []:
        yield mutate(rng, chain)


def verdict(position, move):
    try:
        after = position.play(move)
    except sh.IllegalMoveError as error:
        assert not position.is_legal(move)
        return error.reason, error.segment
    assert position.is_legal(move)
    return "legal", position.path(move), outcome(after)


def test_refusals_agree_and_every_reason_is_reached():
    reached = Counter()

    @seeded(250)
    @given(st.one_of([fens(kind, st.one_of(*RULE_SETS.values())) for kind in KINDS]), seeds)
    def compare(fen, seed):
        native, plain = both(fen)
        rng = random.Random(f"{seed} {fen}")
        for path in attempts(rng, plain):
            move = rng.choice([path, path_text(path), sh.Move(*path) if len(path) == 2 else path])
            expected = verdict(plain, move)
            assert verdict(native, move) == expected, path_text(path)
            reached[expected[0]] += 1

    compare()
    assert set(reached) == REASONS | {"legal"}
