"""Kills, restarts, and the database file."""

import asyncio
import random
import shutil
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial

import httpx
import pytest
from websockets import ConnectionClosed

import sternhalma as sh
from sternhalma.server import _database
from support import cli, vectors
from support.holes import forward_move
from support.rooms import PATIENCE, Room, bearer, ok, receive, refusal, replayed
from support.server import sql, wait_for

SAMPLE = vectors.DATA / "formats" / "server-v1.sqlite"


def test_every_acknowledged_move_survives_kills(serve):
    server = serve()
    rooms = [Room(server, "red", "blue") for _ in range(4)]

    def play_until_killed(room, progress):
        game, rng = replayed(room.get()), random.Random(4)
        with httpx.Client(timeout=PATIENCE, trust_env=False, verify=False) as http:
            while not game.is_over:
                move = forward_move(game.position, rng)
                body = {"move": str(move), "version": len(game.history)}
                url = f"{server.url}{room.path}/moves"
                try:
                    ok(http.post(url, json=body, headers=bearer(room.token)))
                except httpx.TransportError:
                    return game, move
                game.play(move)
                progress.release()
        return game, None

    for moves_before_the_kill in (12, 25):
        progress = threading.Semaphore(0)
        with ThreadPoolExecutor(len(rooms)) as pool:
            outcomes = pool.map(partial(play_until_killed, progress=progress), rooms)
            for _ in range(moves_before_the_kill):
                assert progress.acquire(timeout=PATIENCE)
            server.kill()
        server.start()
        for room, (game, unanswered) in zip(rooms, outcomes, strict=True):
            acknowledged = game.history
            assert replayed(room.get()).history[: len(acknowledged)] == acknowledged
            # Whether or not it reached the disk, sending it again plays it exactly once.
            if unanswered:
                ok(room.move(str(unanswered), len(acknowledged)))
                game.play(unanswered)
            assert replayed(room.get()).history == game.history


def test_a_restart_keeps_seats_and_undos_and_wakes_the_computer(serve):
    server = serve("--search-threads", 1)
    undone, waiting = Room(server, "red", "blue"), Room(server, "red", computers={"blue": 1})
    ok(undone.move("c2-e8", 0))
    ok(undone.undo(1))
    ok(undone.move("d1-e5", 2))
    before = undone.get()
    sql(
        server.db,
        "CREATE TRIGGER hold BEFORE INSERT ON plies WHEN NEW.version = 1"
        " BEGIN SELECT RAISE(ABORT, 'the reply has to wait for the restart'); END",
    )
    ok(waiting.move("c2-e8", 0))
    server.kill()
    sql(server.db, "DROP TRIGGER hold")
    query = f"SELECT version FROM games WHERE id = '{waiting.created['id']}'"
    assert sql(server.db, query) == [(1,)]

    server.start()
    # The file is watched, because a request for the game would wake its computer too.
    wait_for(lambda: sql(server.db, query) == [(2,)])
    assert [ply["color"] for ply in waiting.get()["history"]] == ["red", "blue"]
    assert undone.get() == before
    assert ok(undone.move("d1-e5", 2))["version"] == 3
    assert refusal(undone.claim("red")) == (409, "seat_taken")


def test_what_cannot_be_stored_is_not_played(serve):
    server = serve()
    room = Room(server, "red", computers={"blue": 1})
    before = room.get()
    fail = "CREATE TRIGGER full BEFORE UPDATE ON games {} BEGIN SELECT RAISE(ABORT, 'full'); END"
    with room.socket() as socket:
        receive(socket)
        sql(server.db, fail.format(""))
        assert refusal(room.move("c2-e8", 0)) == (503, "storage_failed")
        assert (room.get(), sql(server.db, "SELECT * FROM plies")) == (before, [])
        sql(server.db, "DROP TRIGGER full")

        sql(server.db, fail.format("WHEN NEW.version = 2"))
        ok(room.move("d1-e5", 0))
        assert receive(socket)["ply"]["move"] == "d1-e5"
        wait_for(lambda: "a computer could not move" in server.log())
        sql(server.db, "DROP TRIGGER full")
        assert receive(socket)["state"]["version"] == 2


def test_a_clean_stop_leaves_no_secret_behind(serve):
    server = serve()
    room = Room(server, "red", computers={"blue": 5})
    ok(room.move("c2-e8", 0))
    with room.socket() as socket:
        assert server.stop(signal.SIGINT) == 0
        with suppress(ConnectionClosed):
            while receive(socket):
                pass
        assert socket.close_code == 1012
    assert server.log() == f"Serving on {server.url}/ (Ctrl-C stops)\n"
    stored = b"".join(file.read_bytes() for file in server.db.parent.iterdir())
    assert room.created["id"].encode() in server.db.read_bytes()
    assert room.token.encode() not in stored


def test_the_sample_of_version_1_opens(serve, tmp_path):
    shutil.copy(SAMPLE, tmp_path / "games.db")
    server = serve()
    people, computers, won = (f"/v1/games/{digit * 32}" for digit in "123")

    game = ok(server.http.get(people))
    assert ["-".join(ply["path"]) for ply in game["history"]] == [
        "c2-e8",
        "o3-m9",
        "c1-e7",
        "q1-o3-m7",
    ]
    assert (game["version"], game["rules"]) == (6, ["target_lock"])
    body = {"move": "d1-e5", "version": 6}
    ok(server.http.post(f"{people}/moves", json=body, headers=bearer("sample")))

    wait_for(lambda: ok(server.http.get(computers))["plies"] == 2)
    seats = ok(server.http.get(computers))["seats"]
    assert [seat["kind"] for seat in seats.values()] == ["human", "computer", "free"]

    (record,) = sh.records.loads(server.http.get(f"{won}/record").text)
    assert (record.winner, record.termination) == ("red", "finished")


def test_a_damaged_game_does_not_harm_the_others(serve, tmp_path):
    shutil.copy(SAMPLE, tmp_path / "games.db")
    sql(tmp_path / "games.db", f"UPDATE plies SET path = 'a1-q1' WHERE game = '{'2' * 32}'")
    server = serve()
    assert refusal(server.http.get(f"/v1/games/{'2' * 32}")) == (500, "damaged_game")
    ok(server.http.get(f"/v1/games/{'1' * 32}"))


def test_migrations_run_once_and_all_or_nothing(tmp_path, monkeypatch):
    path = shutil.copy(SAMPLE, tmp_path / "games.db")
    released, added = _database.MIGRATIONS, "ALTER TABLE games ADD COLUMN title TEXT"
    monkeypatch.setattr(_database, "MIGRATIONS", (*released, f"{added}; SELECT absent"))
    with pytest.raises(sh.SetupError, match="absent"):
        _database.Database(path)
    assert sql(path, "PRAGMA user_version") == [(len(released),)]
    monkeypatch.setattr(_database, "MIGRATIONS", (*released, added))
    for _ in range(2):
        _database.Database(path).close()
    assert sql(path, "PRAGMA user_version") == [(len(released) + 1,)]
    assert sql(path, "SELECT title FROM games") == [(None,)] * 3


def test_commits_wait_for_the_disk(tmp_path):
    # A kill cannot show this, since the system's cache outlives the process.
    with closing(_database.Database(tmp_path / "games.db")) as database:
        asked = database.run(lambda db: db.execute("PRAGMA synchronous").fetchone())
        assert asyncio.run(asked) == (2,)


def newer(path):
    shutil.copy(SAMPLE, path)
    sql(path, "PRAGMA user_version = 99")


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (newer, "has schema version 99"),
        (lambda path: sql(path, "CREATE TABLE recipes (name)"), "of another program"),
        (lambda path: path.write_text("1. c2-e8 o3-m9\n" * 20), "not a database"),
        (lambda path: path.write_bytes(SAMPLE.read_bytes()[:3000]), "malformed"),
    ],
)
def test_other_files_are_refused_and_left_alone(tmp_path, make, words):
    path = tmp_path / "games.db"
    make(path)
    before = path.read_bytes()
    assert words in cli.run("serve", "--port", 0, "--db", path).refusal()
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


def test_one_file_has_one_server_and_may_be_backed_up(server, tmp_path):
    assert "in use by another server" in cli.run("serve", "--port", 0, "--db", server.db).refusal()
    room = Room(server)
    sql(server.db, f"VACUUM INTO '{tmp_path / 'copy.db'}'")
    assert (room.created["id"],) in sql(tmp_path / "copy.db", "SELECT id FROM games")
    _database.Database(tmp_path / "copy.db").close()
