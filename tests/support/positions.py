"""Hypothesis strategies that draw positions, as FEN text so that a failure can be replayed."""

import random
from dataclasses import fields, replace
from itertools import islice

from hypothesis import assume
from hypothesis import strategies as st

import sternhalma as sh
from sternhalma import reference
from sternhalma.reference._board import HOLES, LINES, SEATINGS
from support.holes import distances, forward_move, target_tip

RULE_NAMES = [field.name for field in fields(sh.Rules)][:5]
MAX_CHAINS = 300


def _scattered(rng, colors):
    return _deal(rng, colors, rng.sample(HOLES, len(HOLES)))


def _crowded(rng, colors):
    """Pieces heaped around one hole, with gaps to land in."""
    steps, spread = distances(rng.choice(HOLES)), rng.choice([2, 5, 10])
    return _deal(rng, colors, sorted(HOLES, key=lambda h: steps[h] + spread * rng.random()))


def _nearly_won(rng, colors):
    """Each colour in its target or just short of it, sometimes with rivals in the gaps."""
    board = {}
    for color in rng.sample(colors, len(colors)):
        steps = distances(target_tip(color))
        target = sorted(list(steps)[:10], key=lambda h: steps[h] + 2 * rng.random())
        doorstep = [hole for hole in steps if steps[hole] == 4]
        room = 10 - list(board.values()).count(color)
        if room == 0:
            continue
        size = rng.choice([room, room, rng.randint(1, room)])
        outside = min(size, rng.choice([0, 1, 1, 1, 1, 1, 1, 2]))
        spots = target[: size - outside]
        spots += rng.sample([h for h in doorstep if h not in board], outside)
        board.update(dict.fromkeys(spots, color))
        if rng.random() < 0.4:
            gaps = [h for h in target if h not in board]
            rivals = [c for c in colors if c != color]
            _fill(rng, board, rivals, gaps[rng.randint(0, 1) :], most=3)
    return board


def _blocked(rng, colors):
    """One colour walled in, sometimes with one hole of the wall left open."""
    victim, *others = rng.sample(colors, len(colors))
    corner = list(distances(target_tip(rng.choice([c for c in sh.Color if c != victim]))))
    board = dict.fromkeys(corner[: rng.choice([1, 1, 2, 3, 6, 10])], victim)
    wall = sorted({h for hole in board for line in LINES[hole] for h in line[:2]} - board.keys())
    rng.shuffle(wall)
    _fill(rng, board, others, wall[rng.choice([0, 0, 1]) :], most=10)
    return board


def _deal(rng, colors, order):
    owners = [color for color in colors for _ in range(rng.choice([10, rng.randint(1, 10)]))]
    rng.shuffle(owners)
    return dict(zip(order, owners, strict=False))


def _fill(rng, board, colors, spots, most):
    for hole in spots:
        if spare := [c for c in colors if list(board.values()).count(c) < most]:
            board[hole] = rng.choice(spare)


def _played(rng, rules):
    position = sh.Position.start(rng.choice(list(SEATINGS)), rules)
    for _ in range(rng.randrange(70 * len(position.colors))):
        if position.winner is None:
            position = position.play(forward_move(position, rng))
    return position.fen()


def _built(rng, layout, rules):
    seating = rng.choice(list(SEATINGS.values()))
    colors = rng.choice([seating, rng.sample(list(sh.Color), rng.randint(1, 6))])
    while True:
        board = layout(rng, colors)
        pieces = {c: [h for h in board if board[h] == c] for c in colors if c in board.values()}
        position = reference.Position.from_pieces(pieces, rng.choice(list(pieces)), rules)
        # A won position has no moves to compare, so only a few are kept.
        if position.winner is None or rng.random() < 0.15:
            return position.fen()


def _has_few_chains(fen):
    """Whether the reference can afford to follow every chain of every colour."""
    position = reference.Position.from_fen(fen)
    pieces = {color: position.pieces(color) for color in position.colors}
    rules = replace(position.rules, finish_chains=False, no_foreign_stops=False)
    views = [reference.Position.from_pieces(pieces, color, rules) for color in pieces]
    chains = (c for view in views for hole in pieces[view.turn] for c in view.jump_chains(hole))
    return next(islice(chains, MAX_CHAINS, None), None) is None


_LAYOUTS = {
    "scattered": _scattered,
    "crowded": _crowded,
    "nearly_won": _nearly_won,
    "blocked": _blocked,
}
KINDS = ["played", *_LAYOUTS]

standard_rules = st.just(sh.Rules())
house_rules = st.sets(st.sampled_from(RULE_NAMES), min_size=1).map(",".join).map(sh.Rules.parse)
seeds = st.integers(0, 2**32)


@st.composite
def fens(draw, kind, rules):
    """A position of one of `KINDS`, under rules drawn from the strategy `rules`."""
    rules = draw(rules)
    rng = random.Random(f"{draw(seeds)} {rules}")
    fen = _played(rng, rules) if kind == "played" else _built(rng, _LAYOUTS[kind], rules)
    assume(not rules.finish_chains or _has_few_chains(fen))
    return fen
