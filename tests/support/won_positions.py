"""Positions that a solution shows red to win, for measuring how often an agent keeps the win."""

import random

import sternhalma as sh


def keeps_the_win(solution, child):
    """Under `anti_block`, red's move can also end the game in blue's favour."""
    return child.winner == "red" or (solution.win_in(child) or 0) < 0


def won_placements(solution):
    """Endless seeded placements, each with whether each of its moves keeps the win."""
    rules, chance = solution.rules, random.Random(1)
    size = len(sh.Position.start(2, rules).pieces("red"))
    while True:
        holes = chance.sample(sh.board.holes(rules), 2 * size)
        root = sh.Position.from_pieces({"red": holes[:size], "blue": holes[size:]}, rules=rules)
        if (solution.win_in(root) or 0) > 0:
            moves = root.legal_moves()
            yield root, {move: keeps_the_win(solution, root.play(move)) for move in moves}
