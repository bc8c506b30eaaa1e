"""Reading and checking records: beside python-chess's PGN reader, and as files grow."""

import random

import chess
import chess.pgn
import pytest

import sternhalma as sh

GAMES = 100
PLIES = 100
TAGS = {"Event": "Benchmark", "Site": "Here", "Date": "2026.01.01", "Round": "1"}


@pytest.fixture(scope="module")
def games():
    """Greedy games, which jump far more than random ones, all of the same length."""
    result = sh.simulate(10 * GAMES, agents="greedy", seed=1, max_plies=PLIES, keep_moves=True)
    chosen = [result.game(n) for n, plies in enumerate(result.plies) if plies == PLIES][:GAMES]
    assert len(chosen) == GAMES
    for game in chosen:
        game.tags = TAGS | {"Red": "Ada", "Blue": "Bo"}
    return chosen


@pytest.fixture(scope="module")
def pgn(tmp_path_factory):
    """As many chess games, with as many plies."""
    rng, texts = random.Random(1), []
    while len(texts) < GAMES:
        board = chess.Board()
        while board.ply() < PLIES and (moves := list(board.legal_moves)):
            board.push(rng.choice(moves))
        if board.ply() == PLIES:
            game = chess.pgn.Game.from_board(board)
            game.headers.update(TAGS, White="Ada", Black="Bo")
            texts.append(game.accept(chess.pgn.StringExporter()))
    path = tmp_path_factory.mktemp("chess") / "games.pgn"
    path.write_text("\n\n".join(texts))
    return path


def read_record(path):
    return sum(len(game.history) for game in sh.records.read(path))


def read_pgn(path):
    count = 0
    with path.open() as file:
        while game := chess.pgn.read_game(file):
            assert not game.errors
            count += 1
    return count * PLIES


@pytest.mark.parametrize("suffix", ["ccn", "jsonl"])
def test_reading(compare, games, pgn, tmp_path, suffix):
    path = tmp_path / f"games.{suffix}"
    sh.records.write(path, games)
    assert read_record(path) == read_pgn(pgn) == GAMES * PLIES
    baselines = {"python-chess": lambda: read_pgn(pgn)}
    compare(f"read .{suffix}", lambda: read_record(path), baselines, "plies")


def test_growth(figure, peak_memory, games, tmp_path):
    """A fresh process reads each file. Its CPU time leaves out whatever else the machine does."""
    block = sh.records.dumps(games) + "\n"
    costs = []
    for count in 10_000, 100_000:
        path, seconds = tmp_path / f"{count}.ccn", tmp_path / "seconds"
        with path.open("w") as file:
            file.writelines([block] * (count // GAMES))
        memory = peak_memory(
            "import pathlib, time, sternhalma.records\n"
            "started = time.process_time()\n"
            f"assert sum(1 for _ in sternhalma.records.read({str(path)!r})) == {count}\n"
            f"pathlib.Path({str(seconds)!r}).write_text(str(time.process_time() - started))"
        )
        path.unlink()
        costs.append(float(seconds.read_text()) / count)
        figure(f"read {count:,} games: CPU time a game", costs[-1] * 1e6, "µs")
        figure(f"read {count:,} games: peak memory", memory, "MiB")
    figure("read 100,000 games / 10,000: CPU time a game", costs[1] / costs[0], "times")
