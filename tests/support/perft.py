"""The shipped perft suite, read without the library's reader."""

from importlib.resources import files

import sternhalma as sh


def shipped_suite():
    """The comment, the position and the counts by depth of each line."""
    for line in files("sternhalma.perft").joinpath("suite.epd").read_text("utf-8").splitlines():
        content, _, comment = line.partition("#")
        if content:
            fen, *counts = content.split(";D")
            yield comment, sh.Position.from_fen(fen), dict(map(int, c.split()) for c in counts)
