"""A game, how it ended, and the settings that it starts from."""

from sternhalma._game.game import Game, concede_as_recorded, play_all, replayed
from sternhalma._game.setup import (
    MOST_GAMES,
    STANDARD_STARTS,
    check_pickle_version,
    ply_limit,
    start_position,
)
