"""PostgreSQL as sites really run it: pooled, replicated, restored, and in any encoding."""

import json
import random
from functools import partial

import psycopg
import pytest

import sternhalma as sh
from sternhalma.server import Settings, create_app, delete_game, list_games, load_game
from support import cli
from support.postgres import PASSWORD, PgBouncer
from support.rooms import RED_WINS_IN_ONE, Room, ok, race, receive, refusal, replayed
from support.server import Embedded, postgres_only, sql, wait_for

SESSION = """
SELECT pg_backend_pid(),
    (SELECT array_agg(name || '=' || setting ORDER BY name) FROM pg_settings),
    (SELECT count(*) FROM pg_prepared_statements),
    (SELECT count(*) FROM pg_listening_channels()),
    (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'),
    (SELECT array_agg(name) FROM games)
"""


def serving(db, **settings):
    return Embedded(create_app(Settings(db=db, rate_limit=0, **settings)))


def test_nothing_stays_on_a_connection_that_the_site_shares(postgres):
    db = postgres.new_database("TEMPLATE template0 ENCODING 'LATIN1'")
    sql(db, "CREATE TABLE public.games AS SELECT 'chess' AS name")
    with PgBouncer(postgres, db, "transaction", connections=1) as pooler:

        def sites_session():
            with psycopg.connect(pooler.url, autocommit=True) as site:
                return site.execute(SESSION).fetchone()

        before = sites_session()
        assert before[-1] == ["chess"]
        with serving(pooler.url) as server:
            room, rng = Room(server, "red", "blue"), random.Random(1)
            state = room.created
            # psycopg would prepare a statement at its sixth use.
            for _ in range(8):
                state = room.advance(state, rng)
            assert sites_session() == before
        assert [len(stored.game.history) for stored in list_games(pooler.url)] == [8]
        assert delete_game(pooler.url, room.created["id"])
        assert sites_session() == before


@pytest.mark.parametrize("mode", ["session", "transaction"])
def test_two_servers_act_as_one_through_a_pooler(postgres, mode, monkeypatch, caplog):
    monkeypatch.setattr("sternhalma.server._service.lobby._COMPARE_SECONDS", 3600)
    with (
        PgBouncer(postgres, postgres.new_database(), mode, connections=4) as pooler,
        serving(pooler.url) as first,
        serving(pooler.url) as second,
    ):
        here = Room(first, "red", "blue", clock={"initial": 600})
        there = here.through(second)
        with there.socket() as socket:
            receive(socket)
            ok(here.move("c2-e8", 0))
            assert receive(socket)["ply"]["move"] == "c2-e8"
            answers = race(partial(here.move, "o3-m9", 1), partial(there.move, "n1-m5", 1))
            assert sorted(answer.status_code for answer in answers) == [200, 409]
            assert receive(socket)["state"]["version"] == 2
        assert here.get()["history"] == there.get()["history"]
        assert "failed" not in caplog.text
        pooler.crash()
        assert refusal(first.http.get("/healthz")) == (503, "storage_failed")
        pooler.start()
        wait_for(lambda: here.move("c1-e7", 2).is_success)


def test_a_pooler_without_transactions_is_refused_at_the_start(postgres):
    with PgBouncer(postgres, postgres.new_database(), "statement", connections=1) as pooler:
        refused = cli.run("serve", "--port", 0, "--db", pooler.url).refusal()
    assert "statement pooling mode" in refused


@pytest.mark.parametrize("is_pooled", [False, True])
def test_a_spell_of_being_read_only_ends(postgres, is_pooled):
    db = postgres.new_database()
    name = db.rpartition("/")[2]
    with (
        PgBouncer(postgres, db, "transaction", connections=2) as pooler,
        serving(pooler.url if is_pooled else db) as server,
    ):
        room = Room(server, "red", "blue")
        ok(server.http.get("/healthz"))
        postgres.administer(f"ALTER DATABASE {name} SET default_transaction_read_only = on")
        postgres.administer(
            f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{name}'"
        )
        wait_for(lambda: server.http.get(room.path).is_success)
        for answer in server.http.get("/healthz"), room.move("c2-e8", 0):
            assert refusal(answer) == (503, "storage_failed")
        assert len(list(list_games(db))) == 1
        postgres.administer(f"ALTER DATABASE {name} RESET default_transaction_read_only")
        wait_for(lambda: server.http.get("/healthz").is_success)
        ok(room.move("c2-e8", 0))


def test_every_table_can_be_published(postgres, caplog):
    db, finished = postgres.new_database(), []
    sql(db, "CREATE PUBLICATION everything FOR ALL TABLES")
    with serving(db, on_finish=finished.append) as server:
        room = Room(server, "red", "blue", fen=RED_WINS_IN_ONE, clock={"initial": 600})
        with room.socket() as socket:
            socket.send(json.dumps({"token": room.token}))
            room.wait_until(lambda state: state["seats"]["red"]["online"])
            ok(room.move("m5-n1", 0))
        wait_for(lambda: finished and not sql(db, "SELECT * FROM finishes"))
        ok(server.http.get("/healthz"))
    assert "failed" not in caplog.text
    keyless = """
        SELECT relname FROM pg_class WHERE relnamespace = 'sternhalma'::regnamespace
        AND relkind = 'r' AND oid NOT IN (SELECT conrelid FROM pg_constraint WHERE contype = 'p')
    """
    assert sql(db, keyless) == []


@pytest.mark.parametrize("encoding", ["SQL_ASCII", "LATIN1"])
def test_any_name_is_kept_in_any_encoding(postgres, encoding):
    db, finished = postgres.new_database(f"TEMPLATE template0 ENCODING '{encoding}'"), []
    name, metadata = "Łukasz é 🎲", {"山": "\\u0141 %s '\0"}
    with serving(db, on_finish=finished.append) as server:
        room = Room(server, fen=RED_WINS_IN_ONE, metadata=metadata)
        room.token = ok(room.claim("red", name=name))["token"]
        ok(room.move("m5-n1", 0))
        wait_for(lambda: finished)
    for stored in finished[0], load_game(db, room.created["id"]):
        assert (stored.names, stored.metadata) == ({"red": name}, metadata)


def test_keywords_name_postgres_and_no_file(postgres, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    url = postgres.new_database()
    name = url.rpartition("/")[2]
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    keywords = f"host=127.0.0.1 port={postgres.port} user=games dbname={name}"
    with serving(keywords) as server:
        room = Room(server)
    assert [stored.id for stored in list_games(url)] == [room.created["id"]]
    refused = cli.run("serve", "--port", 0, "--db", f"{keywords}-absent").refusal()
    assert "does not exist" in refused
    assert list(tmp_path.iterdir()) == []


@postgres_only
@pytest.mark.parametrize("later", [[], ["d1-e5"], ["d1-e5", "n1-m5"], ["d1-e5", "n1-m5", "c1-e7"]])
def test_servers_forget_what_a_restored_dump_has_not(postgres, db, embed, tmp_path, later):
    here = Room(embed(), "red", "blue")
    there = here.through(embed())
    postgres.client("pg_dump", db, "--schema=sternhalma", "-Fc", "-f", tmp_path / "dump")
    ok(there.move("c2-e8", 0))
    ok(there.move("o3-m9", 1))
    # It may deadlock with a heartbeat, and then changes nothing.
    flags = "--clean", "--single-transaction", tmp_path / "dump"
    wait_for(lambda: postgres.client("pg_restore", db, *flags).returncode == 0)
    wait_for(lambda: here.server.http.get(here.path).is_success)
    for version, move in enumerate(later):
        ok(here.move(move, version))
    # Only the board that was lost has a piece on e8.
    assert there.move("e8-f7", 2).status_code in (403, 409, 422)
    assert there.get() == here.get()
    assert [str(ply.move) for ply in replayed(there.get()).history] == later


@postgres_only
def test_reading_needs_no_right_to_write_and_creates_nothing(postgres, db, embed):
    assert list(list_games(db)) == []
    assert not delete_game(db, "1" * 32)
    assert sql(db, "SELECT * FROM pg_namespace WHERE nspname = 'sternhalma'") == []
    room = Room(embed())
    postgres.administer(f"CREATE USER analyst PASSWORD '{PASSWORD}'")
    theirs = db.replace("//games:", "//analyst:")
    with pytest.raises(sh.SetupError, match="permission denied"):
        list(list_games(theirs))
    sql(db, "GRANT pg_read_all_data TO analyst")
    assert [stored.id for stored in list_games(theirs)] == [room.created["id"]]
    assert "permission denied" in cli.run("serve", "--port", 0, "--db", theirs).refusal()
