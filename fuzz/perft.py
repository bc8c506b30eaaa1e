"""Fuzz what perft reads: `python fuzz/perft.py suite|checkpoint|answer -max_total_time=120`."""

import io
import json
import tempfile
from pathlib import Path

import atheris
import campaign

with atheris.instrument_imports(include=["sternhalma"]):
    import sternhalma as sh
    from sternhalma.perft import _compare, _suite
    from sternhalma.ugi._protocol import read_lines

START = sh.Position.start()
SAMPLE = Path(__file__).parents[1] / "tests" / "data" / "formats" / "perft-1.json"
SUITE_WORDS = [
    *(" ;D1 14", ";d20 1,000", " # a", "\r\n", "\ufeff", "\x1b", "9" * 40, " R", " GP"),
    *("anti_block", "long_jumps", "play_on", "camp15", "camp1", "star37", "diamond25"),
]
CHECKPOINT_WORDS = ["null", "true", "1.0", "1e999", "NaN", "[]", "{}", "\\ud800", "\\u001b", "-"]
ANSWER_WORDS = ["Nodes searched: ", "c2-e8: ", "pass: 1\n", "info ", "bestmove", "→", "\x1b", ","]


def check_suite(data: bytes) -> None:
    """Any bytes are refused in one line, or give entries that survive a rewrite."""
    try:
        entries = _suite.parse(data)
    except sh.NotationError as error:
        campaign.check_message(error)
        return
    for name, position, counts in entries:
        assert name.isprintable(), name
        line = position.fen() + "".join(f" ;D{depth} {count}" for depth, count in counts.items())
        assert _suite.parse(line.encode()) == [("line 1", position, counts)]


def check_checkpoint(data: bytes) -> None:
    """A file is refused in one line and left alone, or its count is finished and kept."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "count.json"
        path.write_bytes(data)
        try:
            total = sh.perft.count(START, 2, checkpoint=path, threads=1, hash_mb=1)
        except sh.SetupError as error:
            campaign.check_message(error)
            assert path.read_bytes() == data
            return
        assert sum(json.loads(path.read_bytes())["counts"]) == total


def check_answer(data: bytes) -> None:
    """Any output of a program is refused in one line, or gives a count for each of its moves."""
    lines = (line.strip() for line in read_lines(io.BytesIO(data)))
    try:
        counts, listings = _compare.read_answer(lines, timeout=1)
    except sh.ugi.EngineError as error:
        campaign.check_message(error)
        return
    assert counts.keys() == listings.keys()
    assert all(sh.Move.parse(str(move)) == move for move in counts)


def suites() -> list[bytes]:
    lines = (
        Path(_suite.__file__).with_name("suite.epd").read_text("utf-8").splitlines(keepends=True)
    )
    return [lines[4].encode("utf-16"), *(line.encode() for line in lines)]


def checkpoints() -> list[bytes]:
    begun = (
        f'{{"format": "sternhalma-perft", "version": 1, "fen": "{START.fen()}", '
        '"depth": 2, "split": 1, "positions": 7, "counts": [56, null, null]}'
    )
    return [SAMPLE.read_bytes(), begun.encode(), begun.replace("null", "70").encode()]


def answers() -> list[bytes]:
    moves = "".join(f"{move}: {count}\n" for move, count in START.divide(2).items())
    chatty = "Hello\r\ninfo time 1\r\nq1-o3-m7: 1,000\r\npass : 1\r\nnodes searched: 1001\r\n"
    return [f"{moves}\nNodes searched: 196\n".encode(), chatty.encode()]


TARGETS = {
    "suite": (check_suite, suites, SUITE_WORDS),
    "checkpoint": (check_checkpoint, checkpoints, CHECKPOINT_WORDS),
    "answer": (check_answer, answers, ANSWER_WORDS),
}

if __name__ == "__main__":
    check, seeds, words = TARGETS[name := campaign.target(TARGETS)]
    campaign.run(name, check, seeds(), words, longest=500)
