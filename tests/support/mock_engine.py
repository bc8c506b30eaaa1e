"""A UGI engine that plays greedily, or misbehaves in the way that its argument names.

`mock_engine.py FAULT [MARKER [LINE...]]`: with a marker file, only the first process shows the
fault. Each line is said before one move.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

import sternhalma as sh


def say(line):
    print(line, flush=True)


def best(position):
    tip = max(sh.board.target(position.turn), key=lambda hole: sh.board.distance(hole, "i5"))

    def gain(move):
        if move == sh.Move.PASS:
            return 0
        before, after = (sh.board.distance(hole, tip) for hole in (move.origin, move.destination))
        return before**2 - after**2

    return max(position.legal_moves(), key=gain)


def read_position(words):
    end = words.index("moves") if "moves" in words else len(words)
    start = sh.Position.start()
    position = start if words[0] == "startpos" else sh.Position.from_fen(" ".join(words[1:end]))
    for move in words[end + 1 :]:
        position = position.play(move)
    return position


def go(fault, position):
    move = best(position)
    if fault == "crash":
        sys.exit("out of cheese")
    elif fault == "hang":
        time.sleep(60)
    elif fault == "orphan":
        child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
        print(child.pid, file=sys.stderr, flush=True)
        os._exit(3)
    elif fault.startswith("flood"):
        stream = sys.stderr if fault == "flood-errors" else sys.stdout
        while True:
            stream.write("x" * 65536 if fault == "flood-line" else "info string busy\n" * 1000)
    elif fault == "slow":
        time.sleep(0.1)
    elif fault == "untidy":
        sys.stdout.buffer.write(b"\r\n\xff\xfe noise\r\n")
        move = f"  {'-'.join(map(sh.board.name, position.path(move))).upper()} ponder a1-a1\r"
    elif fault == "twice":
        say(f"bestmove {move}")
    say("bestmove " + {"illegal": "i5-i6", "nonsense": "e2e4!", "empty": ""}.get(fault, str(move)))
    if fault == "leave" and position.play(move).winner:
        sys.exit()


def main(fault="none", marker=None, *lines):
    if marker and Path(marker).exists():
        fault = "none"
    elif marker:
        Path(marker).touch()
    position, lines = None, iter(lines)
    for line in sys.stdin:
        command, *words = line.split()
        if command == "ugi" and fault != "mute":
            say("id name Mock\noption name Move Overhead type spin default 0 min 0 max 9\nugiok")
        elif command == "isready":
            say("readyok")
        elif command == "position":
            position = read_position(words)
        elif command == "go":
            say(next(lines, ""))
            go(fault, position)
        elif command == "quit":
            return


if __name__ == "__main__":
    main(*sys.argv[1:])
