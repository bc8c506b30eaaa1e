"""Every level brings a lone army home, from any position and under any rules."""

import itertools
import random
from dataclasses import replace

import pytest

import sternhalma as sh
from sternhalma.reference._board import foreign, is_diamond
from support.positions import HOUSE_RULES, LAYOUTS, SCALE

LEVELS = [1, 2, 3, 4]
EVERY_MIX = [
    ",".join(mix) for size in range(6) for mix in itertools.combinations(HOUSE_RULES, size)
]


def finishes(start, level, games=3):
    result = sh.simulate(games, start=start, agents=f"search:level={level}", seed=1, threads=1)
    return (result.winners == 0).all()


@pytest.mark.parametrize("level", [*LEVELS, 5])
@pytest.mark.parametrize(
    "fen",
    [
        "1/1Y/3/2Y1/13/12/11/10/9/10/7Y3/12/Y8Y3/4/3/2/1 Y",
        "1/O1/3/4/8O4/12/11/10/6OO1/8O1/10O/9O1O/9O2O/4/3/2/1 O long_jumps",
    ],
)
def test_armies_that_invite_shuffling(fen, level):
    assert finishes(sh.Position.from_fen(fen), level, games=1 if level == 5 else 10)


@pytest.mark.parametrize("level", LEVELS)
def test_scattered_armies_under_every_mix_of_rules(level):
    chance = random.Random(level)
    for rules in EVERY_MIX * (1 if level == 4 else 8):
        color = chance.choice(list(sh.Color))
        own = {None, color, sh.board.corner(sh.board.target(color)[0])}
        holes = [
            hole
            for hole in sh.board.HOLES
            if "no_foreign_stops" not in rules or sh.board.corner(hole) in own
        ]
        army = chance.sample(holes, chance.randint(1, 10))
        start = sh.Position.from_pieces({color: army}, rules=rules)
        assert finishes(start, level, games=1), start.fen()


@pytest.mark.parametrize("level", [*LEVELS, 5])
@pytest.mark.parametrize("rules", LAYOUTS, ids=str)
def test_the_way_from_home_on_every_board_and_camp(rules, level):
    start = sh.Position.from_pieces({"red": sh.board.home("red", rules)}, rules=rules)
    if level == 5:
        # The strongest level is slow, so it plays only the ending, where shuffling would show.
        start = sh.simulate(1, start=start, seed=1, keep_moves=True).game(0).positions[-4:][0]
    assert finishes(start, level, games=1)


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("layout", LAYOUTS, ids=str)
def test_scattered_armies_on_every_board_and_camp(layout, level):
    chance = random.Random(f"{layout} {level}")
    for _ in range((1 if level == 4 else 6) * SCALE):
        words = chance.sample([*HOUSE_RULES, "play_on"], chance.randint(0, 3))
        rules = replace(layout, **dict.fromkeys(words, True))
        color = sh.Color(chance.choice(["red", "blue"] if is_diamond(rules) else list(sh.Color)))
        barred = foreign(color, rules) if rules.no_foreign_stops else ()
        holes = [hole for hole in sh.board.holes(rules) if hole not in barred]
        army = chance.sample(holes, chance.choice([rules.camp, chance.randint(1, rules.camp)]))
        start = sh.Position.from_pieces({color: army}, rules=rules)
        assert finishes(start, level, games=1), start.fen()


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize(
    ("army", "rules"),
    [
        ("e3 e4", "no_foreign_stops"),  # The deeper piece has to go first.
        ("e3 e4 f2 f3 e10 i5", "no_foreign_stops"),
        ("e1 i5", "long_jumps,no_foreign_stops"),  # A support has to come and fetch it.
    ],
)
def test_pieces_get_out_of_corners_where_they_may_not_stop(army, rules, level):
    assert finishes(sh.Position.from_pieces({"red": army.split()}, rules=rules), level)
