"""Each version of the database opens whole, and reading one changes nothing.

server-games.json holds the games of each sample, as the release that wrote it lists them.
"""

import json
import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

import sternhalma as sh
from sternhalma.server import copy_database, delete_game, list_games, load_game
from sternhalma.server._storage import migrations, open_database
from support import cli, vectors
from support.rooms import bearer, ok
from support.server import is_postgres, sql, sqlite_only, wait_for

FORMATS = vectors.DATA / "formats"
GAMES = json.loads((FORMATS / "server-games.json").read_text(encoding="utf-8"))
VERSIONS = range(1, len(migrations.STEPS) + 1)


def install(version, db):
    """PostgreSQL came with version 2, and gets the games of version 1 only by a copy."""
    if not is_postgres(db):
        shutil.copy(FORMATS / f"server-v{version}.sqlite", db)
    elif version == 1:
        copy_database(FORMATS / "server-v1.sqlite", db)
    else:
        sql(db, (FORMATS / f"server-v{version}.sql").read_text(encoding="utf-8"))


def listed(db):
    return {
        stored.id: {
            "version": stored.version,
            "record": sh.records.dumps(stored.game),
            "names": stored.names,
            "departures": stored.departures,
            "metadata": stored.metadata,
            "created": stored.created.isoformat(),
            "changed": stored.changed.isoformat(),
        }
        for stored in list_games(db)
    }


def contents(db):
    if is_postgres(db):
        return sql(db, "SELECT schema_to_xml('sternhalma', true, false, '')::text")
    return {path.name: path.read_bytes() for path in db.parent.iterdir()}


@pytest.mark.parametrize("version", VERSIONS)
def test_a_sample_is_read_as_it_is_and_migrated_whole(db, version):
    install(version, db)
    before = contents(db)
    assert listed(db) == GAMES[str(version)]
    assert load_game(db, "3" * 32).game.winner == "red"
    assert contents(db) == before
    open_database(db).close()
    assert listed(db) == GAMES[str(version)]


@pytest.mark.parametrize("version", VERSIONS)
def test_the_games_of_a_sample_go_on(db, embed, version):
    install(version, db)
    finished = []
    http = embed(on_finish=finished.append).http
    people, computers, _, timed, resigned = (f"/v1/games/{digit * 32}" for digit in "12345")

    body = {"move": "d1-e5", "version": 6}
    assert ok(http.post(f"{people}/moves", json=body, headers=bearer("sample")))["plies"] == 5
    wait_for(lambda: ok(http.get(computers))["plies"] == 2)
    seats = ok(http.get(computers))["seats"]
    assert [seat["kind"] for seat in seats.values()] == ["human", "computer", "free"]
    if version == 1:
        return

    game = ok(http.get(timed))
    assert (game["clock"], game["patience"]) == ({"initial": 600, "increment": 5}, 120)
    assert (game["hints"], game["metadata"], game["clock_running"]) == (False, {"table": 4}, True)
    assert [seat["name"] for seat in game["seats"].values()] == ["Ada", "Bob"]
    assert 500 < game["seats"]["blue"]["time_left"] <= 600

    rematch = ok(http.post(f"{resigned}/rematch", headers=bearer("sample")))
    assert (rematch["id"], rematch["seats"]["blue"]["name"]) == ("6" * 32, "Ada")
    wait_for(lambda: finished)
    assert (finished[0].id, finished[0].game.termination) == ("5" * 32, "resignation")
    assert finished[0].game.tags["Blue"] == "net"


def test_deleting_a_game_leaves_the_schema_to_the_release_that_uses_it(db):
    install(2, db)
    assert delete_game(db, "1" * 32)
    assert listed(db).keys() == GAMES["2"].keys() - {"1" * 32}
    assert sql(db, f"SELECT * FROM plies WHERE game = '{'1' * 32}'") == []
    query = "SELECT version FROM schema_version" if is_postgres(db) else "PRAGMA user_version"
    assert sql(db, query) == [(2,)]


@sqlite_only
def test_a_game_that_has_lost_a_ply_is_damaged_and_not_shorter(db):
    install(2, db)
    open_database(db).close()
    sql(db, f"DELETE FROM plies WHERE game = '{'3' * 32}'")
    with pytest.raises(sh.SetupError, match="checksum"):
        load_game(db, "3" * 32)


@pytest.mark.skipif(os.name != "posix", reason="it needs a folder that cannot be written")
def test_a_read_only_backup_is_read_with_or_without_its_log(tmp_path):
    install(2, live := tmp_path / "games.db")
    with tempfile.TemporaryDirectory() as name, closing(sqlite3.connect(live)) as writer:
        backups = Path(name)
        writer.executescript("PRAGMA journal_mode = WAL; DELETE FROM games WHERE id LIKE '1%'")
        for count in 1, 2, 3:
            for suffix in ["", "-wal", "-shm"][:count]:
                Path(shutil.copy(f"{live}{suffix}", backups / f"{count}.db{suffix}")).chmod(0o444)
        backups.chmod(0o555)
        before = contents(backups / "1.db")
        printed = cli.python(
            "import os\n"
            "from sternhalma.server import list_games\n"
            # This imports what is needed, before root becomes a user whom permissions stop.
            f"list(list_games({str(live)!r}))\n"
            "if not os.getuid(): os.setuid(65534)\n"
            f"print([len(list(list_games(f'{backups}/{{n}}.db'))) for n in (1, 2, 3)])"
        )
        assert (printed, contents(backups / "1.db")) == ("[6, 5, 5]", before)
