"""Draw the diagrams of the rules page: `python docs/draw_rules.py`."""

from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

import sternhalma as sh


def moves_of(origin: str, rules: str, shown: str, red: str = "", **others: str) -> str:
    """Red's piece on `origin`, with a ring on each destination and the move `shown` drawn."""
    pieces = {color: holes.split() for color, holes in {"red": f"{origin} {red}", **others}.items()}
    position = sh.Position.from_pieces(pieces, "red", rules)
    return position.svg(shown, marks=position.destinations(origin), size=340)


def start_of(players: int, rules: str, height: int = 250) -> str:
    """A start. All are of one height, whatever the shape of the board."""
    position = sh.Position.start(players, rules)
    _, _, width, tall = map(int, ElementTree.fromstring(position.svg()).attrib["viewBox"].split())
    return position.svg(size=round(height * width / tall))


def two_placed() -> str:
    """A game of four, as the second place is taken."""
    rules = "play_on,star37"
    pieces: dict[str, Sequence[int | str]] = {
        "blue": ["f6", "g6", "h5"],
        "purple": ["g8", "h7", "i6"],
    }
    pieces |= {color: sh.board.target(color, rules) for color in ("red", "yellow")}
    return sh.Position.from_pieces(pieces, "blue", rules, places=["yellow", "red"]).svg(size=280)


def diagrams() -> dict[str, str]:
    return {
        **{name: start_of(6, name) for name in ("star121", "star73", "star37")},
        **{name: start_of(2, name) for name in ("diamond81", "diamond49", "diamond25")},
        "camp15": start_of(2, "camp15"),
        "camp10_star73": start_of(3, "camp10,star73"),
        "play_on": two_placed(),
        "start": sh.Position.start(6).svg(size=340),
        "moves": moves_of("g6", "", "g6-i4-k6", red="h5", blue="j5 f7"),
        "anti_block": moves_of(
            "m5", "anti_block", "m5-n1", red="n2 n3 n4 o1 o2 o3 p1 p2 k5", blue="q1 f6 g6"
        ),
        "finish_chains": moves_of("g6", "finish_chains", "g6-i4-k6", red="h5", blue="j5"),
        "long_jumps": moves_of("e7", "long_jumps", "e7-k3-k7", blue="h4 k5"),
        "no_foreign_stops": moves_of("e8", "no_foreign_stops", "e8-e10-g8", blue="e9 f9"),
        "target_lock": moves_of("n2", "target_lock", "n2-n4", red="n3 h5", blue="m6 m7"),
    }


if __name__ == "__main__":
    for name, svg in diagrams().items():
        (Path(__file__).parent / "images" / f"{name}.svg").write_text(svg, encoding="utf-8")
