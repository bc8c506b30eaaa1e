"""Fuzz the UGI line parser, and the session behind it: `python fuzz/ugi.py -max_total_time=180`."""

import io

import atheris
import campaign

with atheris.instrument_imports(include=["sternhalma"]):
    import sternhalma as sh
    from sternhalma.ugi import _protocol as protocol
    from sternhalma.ugi._session import Session

START = sh.Position.start()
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
    *(*protocol.QUESTIONS, sh.Position.start(3).fen(), NEARLY_WON, SOLITAIRE),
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


def check_parser(line: str) -> protocol.Command | None:
    """A line is refused with the library's error, or read as something that reads back the same."""
    try:
        command = protocol.parse(line)
    except sh.NotationError:
        return None
    if isinstance(command, protocol.SetPosition | protocol.SetOption | protocol.GoPerft):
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
            if len(searched) == MAX_SEARCHES:
                continue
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
    check_session(list(protocol.read_lines(io.BytesIO(data))))


if __name__ == "__main__":
    campaign.run("ugi", check, (seed.encode() for seed in SEEDS), WORDS, longest=200)
