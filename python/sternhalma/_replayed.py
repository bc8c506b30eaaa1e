"""Taking up a game again."""

from sternhalma._game import Game


def replayed(source: Game, plies: int | None = None, max_plies: int | None = None) -> Game:
    """The first `plies` of a game, or all, with no concession and with a ply limit of its own."""
    game = Game(start=source.start, max_plies=max_plies)
    game.tags, game.comment = source.tags.copy(), source.comment
    for ply in source.history[:plies]:
        game.play(ply.path, ply.comment)
    return game
