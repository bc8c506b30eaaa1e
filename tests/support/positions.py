"""Hypothesis strategies that draw positions, as FEN text so that a failure can be replayed."""

import os
import random
from dataclasses import replace
from functools import cache
from itertools import islice

from hypothesis import HealthCheck, assume, settings
from hypothesis import strategies as st

import sternhalma as sh
from sternhalma import reference
from sternhalma.board import home
from support.holes import LINES, distances, forward_move, target_tip

# A longer search, for after a change to the generator: STERNHALMA_TEST_SCALE=50.
SCALE = int(os.environ.get("STERNHALMA_TEST_SCALE", "1"))

HOUSE_RULES = ["anti_block", "finish_chains", "long_jumps", "no_foreign_stops", "target_lock"]
CAMPS = [1, 3, 6, 10, 15]
SEATINGS = {players: sh.Position.start(players).colors for players in (2, 3, 4, 6)}
LARGEST_CAMP = {
    "star121": 15,
    "star73": 10,
    "star37": 6,
    "diamond81": 15,
    "diamond49": 10,
    "diamond25": 6,
}
LAYOUTS = [
    sh.Rules(board=board, camp=camp)
    for board, largest in LARGEST_CAMP.items()
    for camp in CAMPS
    if camp <= largest
]
MAX_CHAINS = 300
# The position whose moves take longest, of those that a hill climb found.
SLOWEST_FEN = (
    "1/1G/1R1/2Y1/3B4Y4/GGBG1Y4BY/3G1R1B1R1/Y1B3BYB1/4G2Y1/1BRR4YR/3B3R3/5PY3PG/"
    "1R2G2P1R1BR/1G1P/1Y1/G1/1 R finish_chains,long_jumps"
)
WIN_IN_ONE = sh.Position.from_pieces({"red": ["m5", "q1", "p1"], "blue": ["h5", "h6", "h7"]})


@cache
def holes(rules):
    return frozenset(sh.board.holes(rules))


def _can_sit(colors, rules):
    if "diamond" in rules.board:
        return set(colors) <= {"red", "blue"}
    if rules.teams and len(colors) < {"pairs": 4, "trios": 6}[rules.teams]:
        return False
    return len({h for color in colors for h in home(color, rules)}) == len(colors) * rules.camp


def player_counts(rules):
    """The numbers of players that a board and camp can seat."""
    return [players for players, colors in SEATINGS.items() if _can_sit(colors, rules)]


def _nearest_first(hole, rules):
    return [other for other in distances(hole) if other in holes(rules)]


def _scattered(rng, colors, rules):
    return _deal(rng, colors, rules, rng.sample(sorted(holes(rules)), len(holes(rules))))


def _crowded(rng, colors, rules):
    """Pieces heaped around one hole, with gaps to land in."""
    board = sorted(holes(rules))
    steps, spread = distances(rng.choice(board)), rng.choice([2, 5, 10])
    return _deal(rng, colors, rules, sorted(board, key=lambda h: steps[h] + spread * rng.random()))


def _nearly_won(rng, colors, rules):
    """Each colour in its target or just short of it, sometimes with rivals in the gaps."""
    board = {}
    for color in rng.sample(colors, len(colors)):
        tip = target_tip(color, rules)
        steps, nearest = distances(tip), _nearest_first(tip, rules)
        target = sorted(nearest[: rules.camp], key=lambda h: steps[h] + 2 * rng.random())
        doorstep = [h for h in nearest if steps[h] == steps[nearest[rules.camp]] and h not in board]
        room = rules.camp - list(board.values()).count(color)
        if room == 0:
            continue
        size = rng.choice([room, room, rng.randint(1, room)])
        outside = min(size, len(doorstep), rng.choice([0, 1, 1, 1, 1, 1, 1, 2]))
        spots = target[: size - outside] + rng.sample(doorstep, outside)
        board.update(dict.fromkeys(spots, color))
        if rng.random() < 0.4:
            gaps = [h for h in target if h not in board]
            rivals = [c for c in colors if c != color]
            _fill(rng, board, rivals, gaps[rng.randint(0, 1) :], most=min(3, rules.camp))
    return board


def _blocked(rng, colors, rules):
    """One colour walled in, sometimes with one hole of the wall left open."""
    victim, *others = rng.sample(colors, len(colors))
    tips = [target_tip(c, rules) for c in sh.Color if c != victim and home(c, rules)]
    corner = _nearest_first(rng.choice(tips), rules)
    board = dict.fromkeys(corner[: min(rules.camp, rng.choice([1, 2, *CAMPS]))], victim)
    around = {h for hole in board for line in LINES[hole] for h in line[:2]}
    wall = sorted(around & holes(rules) - board.keys())
    rng.shuffle(wall)
    _fill(rng, board, others, wall[rng.choice([0, 0, 1]) :], most=rules.camp)
    return board


def _deal(rng, colors, rules, order):
    sizes = {color: rng.choice([rules.camp, rng.randint(1, rules.camp)]) for color in colors}
    owners = [color for color in colors for _ in range(sizes[color])]
    rng.shuffle(owners)
    return dict(zip(order, owners, strict=False))


def _fill(rng, board, colors, spots, most):
    for hole in spots:
        if spare := [c for c in colors if list(board.values()).count(c) < most]:
            board[hole] = rng.choice(spare)


def _played(rng, rules):
    position = sh.Position.start(rng.choice(player_counts(rules)), rules)
    for _ in range(rng.randrange(70 * len(position.colors))):
        after = position.play(forward_move(position, rng))
        if after.winner is not None:
            return rng.choice([position, position, after]).fen()
        position = after
    return position.fen()


def _any_colors(rng, rules):
    if rules.teams:
        absent = rng.randrange(3) if rules.teams == "pairs" else None
        return [color for index, color in enumerate(sh.Color) if index % 3 != absent]
    colors = []
    for color in rng.sample(list(sh.Color), 6):
        if _can_sit([*colors, color], rules):
            colors.append(color)
    return colors[: rng.randint(1, len(colors))]


def _built(rng, arrange, rules):
    colors = rng.choice([SEATINGS[rng.choice(player_counts(rules))], _any_colors(rng, rules)])
    while True:
        board = arrange(rng, colors, rules)
        # A team needs each of its colours.
        for color in colors if rules.teams else ():
            if color not in board.values():
                board[rng.choice(sorted(holes(rules) - board.keys()))] = color
        pieces = {c: [h for h in board if board[h] == c] for c in colors if c in board.values()}
        placed = [c for c in rng.sample(list(pieces), len(pieces)) if rng.random() < 0.2]
        position = reference.Position.from_pieces(
            pieces, rng.choice(list(pieces)), rules, places=placed if rules.play_on else None
        )
        # A won position has no moves to compare, so only a few are kept.
        if position.winner is None or rng.random() < 0.15:
            return position.fen()


def _has_few_chains(fen):
    """Whether the reference can afford to follow every chain of every colour."""
    position = reference.Position.from_fen(fen)
    # The bare constructor awards no places, so colours that have finished are followed as well.
    board = {hole: color for color in position.colors for hole in position.pieces(color)}
    lifted = {"finish_chains": False, "no_foreign_stops": False, "teams": None}
    rules = replace(position.rules, play_on=True, **lifted)
    views = {color: reference.Position(board, color, rules) for color in position.colors}
    chains = (chain for hole, color in board.items() for chain in views[color].jump_chains(hole))
    return next(islice(chains, MAX_CHAINS, None), None) is None


_ARRANGEMENTS = {
    "scattered": _scattered,
    "crowded": _crowded,
    "nearly_won": _nearly_won,
    "blocked": _blocked,
}
KINDS = ["played", *_ARRANGEMENTS]


def _on(layouts, **fixed):
    """Rules on one of these boards and camps, with or without each house rule and `play_on`."""
    words = st.sets(st.sampled_from([*HOUSE_RULES, "play_on"]))
    return st.builds(
        lambda layout, chosen: replace(layout, **dict.fromkeys(chosen, True) | fixed),
        st.sampled_from(layouts),
        words,
    )


standard_rules = st.just(sh.Rules())
house_rules = st.sets(st.sampled_from(HOUSE_RULES), min_size=1).map(",".join).map(sh.Rules.parse)
any_rules = _on(LAYOUTS)
fifteen_pieces = _on([layout for layout in LAYOUTS if layout.camp == 15])
play_for_places = _on([layout for layout in LAYOUTS if "star" in layout.board], play_on=True)
TEAM_LAYOUTS = [layout for layout in LAYOUTS if 6 in player_counts(layout)]
in_teams = _on(TEAM_LAYOUTS, play_on=False, teams="pairs") | _on(
    TEAM_LAYOUTS, play_on=False, teams="trios"
)
seeds = st.integers(0, 2**32)


def seeded(examples):
    return settings(
        max_examples=examples * SCALE,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


@st.composite
def fens(draw, kind, rules):
    """A position of one of `KINDS`, under rules drawn from the strategy `rules`."""
    rules = draw(rules)
    rng = random.Random(f"{draw(seeds)} {rules}")
    fen = _played(rng, rules) if kind == "played" else _built(rng, _ARRANGEMENTS[kind], rules)
    assume(not rules.finish_chains or _has_few_chains(fen))
    return fen
