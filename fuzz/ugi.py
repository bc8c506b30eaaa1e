"""Fuzz our UGI engine's session: `python fuzz/ugi.py -max_total_time=180`."""

from collections.abc import Iterator
from contextlib import suppress

import atheris
import campaign

with atheris.instrument_imports(include=["sternhalma"]):
    import sternhalma as sh
    from sternhalma import ugi
    from sternhalma.ugi._protocol import Go

NEARLY_WON = sh.Position.from_pieces({"red": ["m5"], "blue": ["i5"]}).fen()
SOLITAIRE = sh.Position.from_pieces({"red": ["i5"]}).fen()
RACE = sh.Position.from_pieces(
    {"red": ["m5"], "green": ["g5"], "purple": ["j1"]}, rules="play_on"
).fen()
WORDS = [
    *("\nugi\n", "\nisready\n", "\nuginewgame\n", "\nstop\n", "\nquery ", "\ngo ", "\nposition "),
    *("\nsetoption name ", " value ", " startpos ", " fen ", " moves ", " infinite "),
    *(" depth 1", " nodes 3", " movetime 0", " movestogo 1", " p1time 1", " p2time -1", " p6inc 3"),
    *(" perft 1", " perft 2", " searchmoves ", "MultiPV"),
    *("level", "players", "rules", "max_plies", "anti_block", "long_jumps,target_lock", "<empty>"),
    *("play_on", "camp15", "camp1,diamond25", "star37", " R", " GP"),
    *(" c2-e8", " o3-m9", " d1-e5", " n1-m5", " m5-n1", " pass", "9" * 18),
    *("p1turn", "gameover", "result", "fen", sh.Position.start(3).fen(), NEARLY_WON, SOLITAIRE),
]
SEEDS = [
    "ugi\nisready\nuginewgame\nposition startpos moves c2-e8\ngo p1time 9 p2time 9 p2inc 1",
    "setoption name players value 6\nsetoption name level value 1\nuginewgame\ngo infinite",
    "setoption name rules value long_jumps\nposition startpos moves d1-e5\ngo movetime 1",
    f"position fen {NEARLY_WON} moves m5-n1\nquery result\nquery gameover\ngo depth 1",
    "setoption name rules value diamond25\nsetoption name players value 3\nuginewgame\ngo depth 1",
    f"position fen {RACE} moves m5-n1 g5-g4 j1-j2\nquery result\ngo depth 2",
    f"position fen {SOLITAIRE}\nquery fen\nquery p1turn\ngo nodes 9",
    "setoption name MultiPV value 3\nposition startpos\ngo depth 1 searchmoves c2-e8 d1-e5 pass",
    f"go perft 2\nposition fen {NEARLY_WON} moves m5-n1\ngo perft 1\ngo depth 1",
]
# A search costs as much as dozens of other lines, and the fuzzer is fond of repeating a line.
MAX_SEARCHES = 2


class Runner:
    """Both of the engine's streams. It follows each line with `query fen` and `stop`."""

    def __init__(self, lines: list[bytes]) -> None:
        self.said: list[str] = []
        self.searched: list[sh.Position] = []
        self._script = self._play(lines)

    def readline(self, _: int) -> bytes:
        return next(self._script, b"")

    def write(self, line: bytes) -> None:
        self.said.append(line.decode("ascii").removesuffix("\n"))

    def flush(self) -> None:
        pass

    def _play(self, lines: list[bytes]) -> Iterator[bytes]:
        yield b"setoption name hash value 1\n"
        position = sh.Position.start()
        for line in lines:
            name, *words = line.decode("utf-8-sig", "replace").lower().split() or [""]
            if name == "setoption" and {"hash", "threads"} & {*words}:
                continue  # These would take the machine's memory and cores at the fuzzer's whim.
            if name == "go" and "perft" not in words:
                if len(self.searched) == MAX_SEARCHES:
                    continue
                with suppress(sh.NotationError):
                    Go.parse(words)
                    self.searched.append(position)
            yield from (line + b"\n", b"query fen\n", b"stop\n")
            fen = next(each for each in self.said[::-1] if each.startswith("response"))
            before, position = position, sh.Position.from_fen(fen.removeprefix("response "))
            assert position == before or name in ("position", "uginewgame")


def check(data: bytes) -> None:
    """Only two commands change the position, and each `go` gets one legal move for its own."""
    runner = Runner(data.split(b"\n"))
    ugi.serve(runner, runner)
    assert all(map(str.isprintable, runner.said))
    answers = [line.split() for line in runner.said if line.startswith("bestmove")]
    for position, (_, move) in zip(runner.searched, answers, strict=True):
        assert move == "0000" if position.winner else position.is_legal(move)


if __name__ == "__main__":
    campaign.run("ugi", check, (seed.encode() for seed in SEEDS), WORDS, longest=200)
