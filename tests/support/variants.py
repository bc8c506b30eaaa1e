"""Other boards and camps, teams, and games that go on for places."""

import itertools

import sternhalma as sh

BOARDS = ("star121", "star73", "star37", "diamond81", "diamond49", "diamond25")
# With one piece each, red can finish at once, green on its third move, and purple much later.
RACE = sh.Position.from_pieces({"red": ["m5"], "green": ["g5"], "purple": ["j1"]}, rules="play_on")
RED_PLACED = RACE.play("m5-n1")
# Red can finish at once, and its partner blue on its second move.
TEAM_RACE = sh.Position.from_pieces(
    {"red": ["m5"], "yellow": ["i3"], "blue": ["f5"], "purple": ["i7"]}, rules="pairs"
)
# Red is in its target and to move, and its partner blue is a step short.
RED_WAITS = sh.Position.from_pieces(
    {"red": ["n1"], "yellow": ["i5"], "blue": ["e5"], "purple": ["j1"]}, rules="pairs"
)


def starts(*words):
    """Every start that some board, camp and number of players allow."""
    for board, camp, players in itertools.product(BOARDS, (1, 3, 6, 10, 15), (2, 3, 4, 6)):
        try:
            yield sh.Position.start(players, ",".join([board, f"camp{camp}", *words]))
        except sh.SetupError:
            continue


def greedy_game(start, seed=1, max_plies=1000, agent="greedy"):
    return sh.simulate(
        1, None, agent, seed, start=start, max_plies=max_plies, keep_moves=True
    ).game(0)
