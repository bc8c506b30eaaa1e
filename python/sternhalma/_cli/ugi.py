"""`ugi`: the engine behind the Universal Game Interface."""

import sys

import sternhalma as sh
from sternhalma._cli.options import Fen, HouseRules, Players, position_from


def ugi(fen: Fen = None, players: Players = None, rules: HouseRules = None) -> None:
    """Run as a UGI engine.

    It reads commands on standard input. The options say what "startpos" means.
    """
    sh.ugi.serve(sys.stdin.buffer, sys.stdout.buffer, start=position_from(fen, players, rules))
