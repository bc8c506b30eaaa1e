"""Kills, restarts, and writes that fail."""

import random
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import partial
from sqlite3 import connect

import httpx
from websockets import ConnectionClosed

from support.holes import forward_move
from support.rooms import PATIENCE, Room, bearer, ok, receive, refusal, replayed
from support.server import is_postgres, sql, sqlite_only, wait_for


@contextmanager
def failing(db, change, condition):
    """The database refuses a change, such as `UPDATE ON games`, while the condition holds."""
    trigger = f"CREATE TRIGGER fail BEFORE {change} FOR EACH ROW WHEN ({condition})"
    if is_postgres(db):
        body = "LANGUAGE plpgsql AS $$BEGIN RAISE 'full'; END$$"
        sql(db, f"CREATE FUNCTION fail() RETURNS trigger {body}")
        sql(db, f"{trigger} EXECUTE FUNCTION fail()")
    else:
        sql(db, f"{trigger} BEGIN SELECT RAISE(ABORT, 'full'); END")
    yield
    sql(db, "DROP FUNCTION fail CASCADE" if is_postgres(db) else "DROP TRIGGER fail")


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
    with failing(server.db, "INSERT ON plies", "NEW.version = 1"):
        ok(waiting.move("c2-e8", 0))
        server.kill()
    query = f"SELECT version FROM games WHERE id = '{waiting.created['id']}'"
    assert sql(server.db, query) == [(1,)]

    server.start()
    # The database is watched, so that no request can be what wakes the computer.
    wait_for(lambda: sql(server.db, query) == [(2,)])
    assert [ply["color"] for ply in waiting.get()["history"]] == ["red", "blue"]
    assert undone.get() == before
    assert ok(undone.move("d1-e5", 2))["version"] == 3
    assert refusal(undone.claim("red")) == (409, "seat_taken")


def test_what_cannot_be_stored_is_not_played(embed, db, caplog):
    server = embed()
    room = Room(server, "red", computers={"blue": 1})
    before = room.get()
    with room.socket() as socket:
        receive(socket)
        with failing(db, "INSERT ON plies", "NEW.version = 0"):
            assert refusal(room.move("c2-e8", 0)) == (503, "storage_failed")
            assert refusal(server.http.get("/healthz")) == (503, "storage_failed")
            assert (room.get(), sql(db, "SELECT * FROM plies")) == (before, [])
        ok(server.http.get("/healthz"))
        assert sql(db, "SELECT id FROM games") == [(room.created["id"],)]
        with failing(db, "UPDATE ON games", "NEW.version = 2"):
            ok(room.move("d1-e5", 0))
            assert receive(socket)["ply"]["move"] == "d1-e5"
            wait_for(lambda: "a computer could not move" in caplog.text)
        assert receive(socket)["state"]["version"] == 2


@sqlite_only
def test_no_move_is_stored_in_a_deleted_file(embed, db, caplog):
    room = Room(server := embed(), "red")
    db.unlink()
    for answer in room.move("c2-e8", 0), server.http.get("/healthz"):
        assert refusal(answer) == (503, "storage_failed")
    assert "moved, replaced or deleted" in caplog.text


@sqlite_only
def test_a_socket_hears_of_a_restored_backup(embed, db, tmp_path):
    room = Room(embed(), "red", "blue")
    sql(db, f"VACUUM INTO '{tmp_path / 'backup.db'}'")
    ok(room.move("c2-e8", 0))
    with room.socket() as socket:
        assert receive(socket)["game"]["plies"] == 1
        with closing(connect(tmp_path / "backup.db")) as backup, closing(connect(db)) as live:
            backup.backup(live)
        assert refusal(room.move("o3-m9", 1)) == (409, "stale_version")
        assert receive(socket) == {"event": "game", "game": room.get()}
    assert room.get()["history"] == []


def test_half_way_through_a_restore_no_game_is_called_deleted(embed, db):
    room = Room(embed(), "red")
    for table in "uptime", "games":
        sql(db, f"CREATE TABLE dumped_{table} AS SELECT * FROM {table}")
        sql(db, f"DELETE FROM {table}")
    for answer in room.server.http.get(room.path), room.move("c2-e8", 0):
        assert refusal(answer) == (503, "storage_failed")
    for table in "games", "uptime":
        sql(db, f"INSERT INTO {table} SELECT * FROM dumped_{table}")
    wait_for(lambda: room.move("c2-e8", 0).is_success)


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
    tables = "games", "plies", "finishes", "presence", "workers", "uptime"
    stored = str([sql(server.db, f"SELECT * FROM {table}") for table in tables])
    assert room.created["id"] in stored
    assert room.token not in stored
