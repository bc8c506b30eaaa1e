"""Fuzz the UGI line parser, and the session behind it: `python fuzz/ugi.py -max_total_time=180`."""

import io
import sys
import zlib

import atheris

with atheris.instrument_imports(include=["sternhalma"]):
    import sternhalma as sh
    from sternhalma._ugi import protocol
    from sternhalma._ugi.session import Session

# A byte from 128 up stands for one of these, which takes the fuzzer past the keywords.
WORDS = [
    *("\nugi", "\nisready", "\nuginewgame", "\nstop", "\nquery", "\ngo", "\nposition"),
    *("\nsetoption name", "\nposition startpos moves", "\nposition fen", "value", "moves"),
    *("depth", "nodes", "movetime", "movestogo", "infinite", "p1time", "p2time", "p1inc", "p6inc"),
    *("level", "players", "rules", "max_plies", "anti_block", "long_jumps,target_lock", "<empty>"),
    *("c2-e8", "o3-m9", "d1-e5", "n1-m5", "m5-n1", "pass", "0", "1", "3", "-1", "9" * 18),
    *protocol.QUESTIONS,
    sh.Position.start(3).fen(),
    sh.Position.from_pieces({"red": ["m5"], "blue": ["i5"]}).fen(),
    sh.Position.from_pieces({"red": ["i5"]}).fen(),
]
START = sh.Position.start()


def expand(data: bytes) -> bytes:
    return b"".join(
        f" {WORDS[byte - 128]} ".encode() if 0 <= byte - 128 < len(WORDS) else bytes([byte])
        for byte in data
    )


def check_parser(line: str) -> protocol.Command | None:
    """A line is refused with the library's error, or read as something that reads back the same."""
    try:
        command = protocol.parse(line)
    except sh.NotationError:
        return None
    if isinstance(command, protocol.SetPosition | protocol.SetOption):
        assert protocol.parse(str(command)) == command
    elif isinstance(command, protocol.Go):
        assert str(protocol.parse(str(command))) == str(command)
    return command


def check_session(lines: list[str]) -> None:
    """A refused line changes nothing, and each `go` gets one legal move for its own position."""
    said: list[str] = []
    session = Session(START, said.append)
    session.handle("setoption name hash value 1")
    searched: list[sh.Position] = []
    for line in lines:
        command = check_parser(line)
        if isinstance(command, protocol.SetOption) and command.name.lower() in ("hash", "threads"):
            continue  # These would take the machine's memory and cores at the fuzzer's whim.
        before = session.game.copy()
        if isinstance(command, protocol.Go):
            searched.append(before.position)
        session.handle(line)
        if command != protocol.Signal("uginewgame") and session.game != before:
            assert isinstance(command, protocol.SetPosition)
            assert len(session.game.history) == len(command.moves)
        session.handle("stop")
    session.run(["quit"])

    assert all(line.isascii() and line.isprintable() for line in said)
    answers = [line.split() for line in said if line.startswith("bestmove")]
    for position, (_, move) in zip(searched, answers, strict=True):
        assert move == "0000" if position.winner else position.is_legal(move)


def check(data: bytes) -> None:
    lines = list(protocol.read_lines(io.BytesIO(expand(data))))
    # A session costs as much as a hundred parses, so only some inputs get one.
    if zlib.crc32(data) % 32 == 0:
        check_session(lines)
    else:
        for line in lines:
            check_parser(line)


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
