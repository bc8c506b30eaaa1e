"""OpenSpiel's `chinese_checkers`, which takes one hop an action, seen one whole move at a time."""

import re
from functools import cache
from itertools import pairwise

import pyspiel


class OpenSpielGame:
    def __init__(self, players, max_moves=100_000):
        game = pyspiel.load_game("chinese_checkers", {"players": players, "max_moves": max_moves})
        self.state = game.new_initial_state()

    def moves(self):
        """The (origin, destination) of every legal move; `(None, None)` for a forced pass."""
        if self.state.is_terminal():
            return set()
        return {
            (origin, destination)
            for (origin, landing), action in _hops(self.state).items()
            for destination in ([None] if origin is None else _stops(self.state, action, landing))
        }

    def play(self, path):
        """Play a whole move, given as its holes."""
        mover = self.state.current_player()
        for hop in pairwise(path):
            self.state.apply_action(_hops(self.state)[hop])
        # The pass action also ends a chain that could go on.
        if self.state.current_player() == mover:
            self.state.apply_action(_hops(self.state)[None, None])

    def seats(self):
        """The seat that holds each hole, or `None`, read from OpenSpiel's diagram."""
        cells = "".join(str(self.state).splitlines()[:17]).replace(" ", "")
        return [None if cell == "." else int(cell) - 1 for cell in cells]

    def winner(self):
        """The winner's seat, or `None`."""
        returns = self.state.returns()
        return returns.index(max(returns)) if max(returns) > 0 else None


def _hops(state):
    """Each legal action by its (start, landing). The pass is `(None, None)`."""
    hops = {}
    for action in state.legal_actions():
        hops[_ends(state.action_to_string(action))] = action
    return hops


@cache
def _ends(action_text):
    return tuple(map(int, re.findall(r"\d+", action_text))) or (None, None)


def _stops(state, action, landing):
    """Every hole where a move that begins with `action` can end."""
    yield landing
    after = state.child(action)
    if after.current_player() == state.current_player():
        for (start, end), onward in _hops(after).items():
            if start is not None:
                yield from _stops(after, onward, end)
