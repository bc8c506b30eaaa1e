"""Several workers on one database, its outages, its password, and moving in from SQLite."""

import json
import random
import shutil
import signal
from functools import partial
from pathlib import Path

import psutil
import psycopg
import pytest

import sternhalma as sh
from sternhalma.server import Settings, create_app, list_games, serve
from support import cli, vectors
from support.chaos import Chaos
from support.postgres import PASSWORD, Postgres
from support.rooms import Room, bearer, ok, race, receive, refusal, replayed
from support.server import Embedded, Server, postgres_only, sql, wait_for

FORMATS = vectors.DATA / "formats"


@pytest.fixture(scope="module")
def fragile():
    """A PostgreSQL that tests may crash."""
    with Postgres() as running:
        yield running


@postgres_only
def test_two_servers_act_as_one(embed):
    here = Room(embed(), "red", "blue")
    there = here.through(embed())
    with there.socket() as socket:
        receive(socket)
        for version in range(8):
            moves = [move["move"] for move in (here, there)[version % 2].get()["legal_moves"]]
            answers = race(*map(partial, (here.move, there.move), moves, [version] * 2))
            assert sorted(answer.status_code for answer in answers) == [200, 409]
            state = next(ok(answer) for answer in answers if answer.is_success)
            assert receive(socket)["state"] == state
        ok(here.undo(8))
        assert receive(socket)["event"] == "undo"
        socket.send(json.dumps({"token": here.token}))
        here.wait_until(lambda state: state["seats"]["red"]["online"])
    here.wait_until(lambda state: not state["seats"]["red"]["online"])
    ok(here.free("blue"))
    assert refusal(there.resign("blue")) == (403, "wrong_token")
    ok(there.resign("red"))
    assert len({ok(answer)["id"] for answer in race(here.rematch, there.rematch)}) == 1
    assert here.get() == there.get()


@postgres_only
def test_a_server_catches_up_with_any_run_of_moves_and_undos(embed):
    here, rng = Room(embed(), "red", "blue"), random.Random(5)
    there, state = here.through(embed()), here.created
    for _ in range(25):
        for _ in range(rng.randint(1, 5)):
            undoes = state["plies"] and rng.random() < 0.45
            state = ok(here.undo(state["version"])) if undoes else here.advance(state, rng)
        assert there.get() == here.get()
        here, there = there, here


def test_an_outage_is_a_503_and_sockets_outlast_it(fragile, caplog):
    settings = Settings(db=fragile.new_database(), rate_limit=0)
    with Embedded(create_app(settings)) as first:
        room = Room(first, "red", "blue", clock={"initial": 1000})
        with room.socket() as socket:
            ok(room.move("c2-e8", 0))
            fragile.crash()
            with Embedded(create_app(settings)) as second:
                for server in first, second:
                    late = room.through(server)
                    for answer in (
                        server.http.get("/healthz"),
                        server.http.get(room.path),
                        late.move("o3-m9", 1),
                    ):
                        assert refusal(answer) == (503, "storage_failed")
                fragile.start()
                wait_for(lambda: late.move("o3-m9", 1).is_success)
            events = [receive(socket) for _ in range(3)]
    assert events[2]["ply"]["move"] == "o3-m9"
    assert sql(settings.db, "SELECT count(*) FROM plies") == [(2,)]
    assert "failed" in caplog.text
    assert PASSWORD not in caplog.text


def test_of_several_hosts_the_one_that_takes_writes_is_used(fragile, postgres):
    for cluster in fragile, postgres:
        cluster.administer("CREATE DATABASE twins")
    fragile.administer("ALTER DATABASE twins SET default_transaction_read_only = on")
    db = f"postgresql://games:{PASSWORD}@127.0.0.1:{fragile.port},127.0.0.1:{postgres.port}/twins"
    with Embedded(create_app(Settings(db=db))) as server:
        ok(Room(server, "red").move("c2-e8", 0))


@postgres_only
def test_a_database_that_does_not_answer_is_a_503(embed, db):
    room = Room(embed(), "red")
    with psycopg.connect(db) as holder:
        holder.execute("LOCK sternhalma.games")
        answers = race(*[partial(room.move, "c2-e8", 0)] * 4)
        assert [refusal(answer) for answer in answers] == [(503, "storage_failed")] * 4
    wait_for(lambda: room.move("c2-e8", 0).is_success)
    assert room.get()["plies"] == 1


def test_kills_and_a_restart_lose_nothing(fragile):
    with Server(fragile.new_database(), "--workers", 2, "--metrics") as server:
        chaos = Chaos(server, fragile, rooms=10, thinking_seconds=0.1)
        chaos.run(kills=4, restarts=1, pause=0.4)
        # The counters of all workers are added up, those of the dead too.
        assert "sternhalma_games_created_total 10.0" in server.http.get("/metrics").text
        workers = server.workers()
        assert server.stop(signal.SIGINT) == 0
    assert psutil.wait_procs(workers, 30)[1] == []
    assert chaos.counts["moves of computers"] >= 8
    assert "Traceback" not in server.log()
    assert PASSWORD not in server.log()


@postgres_only
def test_a_dead_workers_players_go_offline(serve, embed, db):
    room = Room(doomed := serve(), "red")
    with room.socket() as socket:
        socket.send(json.dumps({"token": room.token}))
        room = room.through(embed())
        room.wait_until(lambda state: state["seats"]["red"]["online"])
        doomed.kill()
    sql(db, "UPDATE workers SET seen = seen - 60")
    room.wait_until(lambda state: not state["seats"]["red"]["online"])


def test_no_message_holds_the_password(postgres, tmp_path, monkeypatch):
    # However an address is misread, it leads to no database but this one.
    monkeypatch.setenv("PGHOST", "127.0.0.1")
    monkeypatch.setenv("PGPORT", str(postgres.port))
    url = postgres.new_database()
    here = f"127.0.0.1:{postgres.port}"
    wrong = [
        (url.replace(PASSWORD, f"{PASSWORD}x"), "password authentication failed"),
        (f"{url}-absent", "does not exist"),
        (f"postgres://{here}/absent?user=games&password={PASSWORD}", "does not exist"),
        (url.replace(PASSWORD, f"{PASSWORD}%zz"), "cannot be read"),
        (f"{url}?password={PASSWORD}&{PASSWORD}", "cannot be read"),
        *((url.replace(PASSWORD, f"a{sign}{PASSWORD}"), "percent-encoded") for sign in "@/?"),
        (url.replace("postgresql", "postgresql+psycopg"), "text such as"),
        (url.replace("postgresql", "mysql"), "text such as"),
        (str(Path(url)), "text such as"),
        (f"jdbc:{url}", "text such as"),
        (
            f"host=127.0.0.1 port={postgres.port} user=games password='a {PASSWORD}'",
            "authentication",
        ),
        (f"host=127.0.0.1 password=a {PASSWORD}", "text such as"),
        (f"host=127.0.0.1 user= password={PASSWORD}", "text such as"),
        (f"Host=127.0.0.1;Password={PASSWORD}", "text such as"),
        (f"host=127.0.0.1 database=games password={PASSWORD}", "cannot be read"),
    ]
    source = shutil.copy(FORMATS / "server-v1.sqlite", tmp_path)
    for db, words in wrong:
        for command in ("serve", "--port", 0, "--db", db), ("copy-db", source, db):
            message = cli.run(*command).refusal()
            assert (words in message, PASSWORD in message) == (True, False), message
    for command in ("serve", url), ("serve", "--port", url), ("copy-db", url, source):
        assert PASSWORD not in cli.run(*command).refusal()
    with pytest.raises(sh.SetupError) as caught:
        create_app(url)
    assert PASSWORD not in f"{caught.value} {Settings(db=url)}"


def test_several_workers_need_postgres_and_settings_that_can_be_sent(postgres, tmp_path):
    flags = "--port", 0, "--db", tmp_path / "games.db", "--workers", 2
    assert "need PostgreSQL" in cli.run("serve", *flags).refusal()
    with pytest.raises(sh.SetupError, match="top level"):
        serve(Settings(db=postgres.new_database(), authorize=lambda _: True), port=0, workers=2)


@postgres_only
def test_the_sites_own_tables_are_left_alone(db, embed):
    sql(db, "CREATE TABLE public.games AS SELECT 'chess' AS name")
    Room(embed())
    assert sql(db, "SELECT * FROM public.games") == [("chess",)]


@postgres_only
@pytest.mark.parametrize("version", [1, 2])
def test_a_file_is_copied_whole_or_not_at_all(db, embed, tmp_path, version):
    sample = FORMATS / f"server-v{version}.sqlite"
    source, twin = (shutil.copy(sample, tmp_path / name) for name in ("games.db", "twin.db"))
    expected = list(list_games(twin))
    assert cli.run("copy-db", source, db, "--json").json() == {"games": len(expected)}
    assert Path(source).read_bytes() == sample.read_bytes()
    assert list(list_games(db)) == expected
    sql(db, f"DELETE FROM games WHERE id = '{'3' * 32}'")
    assert "none was copied" in cli.run("copy-db", source, db).refusal()
    assert len(list(list_games(db))) == len(expected) - 1

    http, path = embed().http, f"/v1/games/{'1' * 32}"
    body = {"move": "d1-e5", "version": 6}
    ok(http.post(f"{path}/moves", json=body, headers=bearer("sample")))
    assert len(replayed(ok(http.get(path))).history) == 5
    if version == 2:
        assert 500 < ok(http.get(f"/v1/games/{'4' * 32}"))["seats"]["blue"]["time_left"] <= 600


def test_a_file_in_use_is_not_copied(postgres, tmp_path):
    with Embedded(create_app(Settings(db=tmp_path / "games.db"))) as server:
        Room(server)
        refused = cli.run("copy-db", tmp_path / "games.db", postgres.new_database())
    assert "in use" in refused.refusal()
