"""`ugi`: the engine behind the Universal Game Interface."""

import sys

from sternhalma._cli.options import Fen, HouseRules, Players, position_from


def ugi(fen: Fen = None, players: Players = None, rules: HouseRules = None) -> None:
    """Run as a UGI engine.

    It reads commands on standard input. The options say what "startpos" means.
    """
    from sternhalma.ugi._protocol import read_lines
    from sternhalma.ugi._session import Session

    session = Session(position_from(fen, players, rules), lambda line: print(line, flush=True))
    session.run(read_lines(sys.stdin.buffer))
