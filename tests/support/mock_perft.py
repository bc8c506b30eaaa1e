"""A generator for the standard two-player game, with the bug or the fault that it is told to have.

It shares no code with the library, and knows only `position fen`, `go perft` and `quit`.
"""

import sys
import time

BUG = sys.argv[1]
ROWS = [1, 2, 3, 4, 13, 12, 11, 10, 9, 10, 11, 12, 13, 4, 3, 2, 1]
# A hole is its row, and twice its distance from the middle line.
NAMES = {
    (row, 2 * column - length + 1): f"{chr(ord('a') + row)}{column + 1}"
    for row, length in enumerate(ROWS)
    for column in range(length)
}
WAYS = [(0, 2), (0, -2), (1, 1), (1, -1), (-1, 1), (-1, -1)]
OTHER = {"R": "B", "B": "R"}


def read(rows):
    board, holes, gap = {}, iter(NAMES), ""
    for letter in rows + "/":
        if letter.isdigit():
            gap += letter
            continue
        for _ in range(int(gap or 0)):
            next(holes)
        gap = ""
        if letter != "/":
            board[next(holes)] = letter
    return board


def has_won(board, color):
    rows = [row for (row, _), owner in board.items() if owner == color]
    return min(rows) >= 13 if color == "R" else max(rows) <= 3


def landings(board, origin):
    found, queue = [], [(origin, 0)]
    for (row, x), jumps in queue:
        for down, right in WAYS:
            over, to = (row + down, x + right), (row + 2 * down, x + 2 * right)
            is_free = to not in board or (BUG == "circles" and to == origin)
            if over not in board or to not in NAMES or not is_free:
                continue
            if to not in found:
                found.append(to)
                if not (BUG == "short-chains" and jumps == 2):
                    queue.append((to, jumps + 1))
            elif BUG == "repeats" and (to, jumps + 1) in queue:
                found.append(to)
    return found


def moves(board, color):
    if BUG != "plays-on" and (has_won(board, "R") or has_won(board, "B")):
        return []
    found = []
    for row, x in [hole for hole, owner in board.items() if owner == color]:
        steps = [(row + down, x + right) for down, right in WAYS]
        ends = [to for to in steps if to in NAMES and to not in board] + landings(board, (row, x))
        found += [((row, x), to) for to in ends]
    if BUG == "always-passes" or (not found and BUG != "never-passes"):
        found.append(None)
    return found


def played(board, move):
    if move is None:
        return board
    origin, to = move
    after = board | {to: board[origin]}
    if not (BUG == "leaves-a-piece" and abs(origin[0] - to[0]) > 3):
        del after[origin]
    return after


def perft(board, color, depth):
    if depth < 2:
        return len(moves(board, color)) if depth else 1
    return sum(perft(played(board, move), OTHER[color], depth - 1) for move in moves(board, color))


def misbehave():
    if BUG == "dies":
        sys.exit("index out of range")
    if BUG == "hangs":
        time.sleep(60)
    while BUG == "floods":
        print("\x1b[2Jhello")
    lines = {
        "searches": "bestmove c2-e8",
        "no-count": "c2-e8: many",
        "other-notation": "c2e8: 1\n\nNodes searched: 1",
        "chats": "Welcome!\ninfo string thinking\nTime: 12",
    }
    print(lines.get(BUG, ""), flush=True)


for line in sys.stdin:
    match line.split():
        case ["position", "fen", rows, color]:
            board = read(rows)
        case ["go", "perft", depth]:
            misbehave()
            total = 0
            for move in moves(board, color):
                total += (count := perft(played(board, move), OTHER[color], int(depth) - 1))
                print(f"{'-'.join(NAMES[hole] for hole in move) if move else 'pass'}: {count}")
            print(f"\nNodes searched: {total}", flush=True)
        case ["quit"]:
            break
        case _:
            sys.exit(f"cannot read {line}")
