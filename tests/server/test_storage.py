"""The schema, its migrations, and the files that are refused."""

import shutil
from contextlib import closing

import pytest
from sqlalchemy import Column, Text, inspect

import sternhalma as sh
from sternhalma.server._storage import migrations, open_database
from sternhalma.server._storage.schema import tables
from support import cli, vectors
from support.rooms import Room, ok, refusal
from support.server import is_postgres, sql, sqlite_only

SAMPLE = vectors.DATA / "formats" / "server-v1.sqlite"


@sqlite_only
def test_a_damaged_game_does_not_harm_the_others(embed, tmp_path):
    shutil.copy(SAMPLE, tmp_path / "games.db")
    sql(tmp_path / "games.db", f"UPDATE plies SET path = 'a1-q1' WHERE game = '{'2' * 32}'")
    server = embed()
    assert refusal(server.http.get(f"/v1/games/{'2' * 32}")) == (500, "damaged_game")
    ok(server.http.get(f"/v1/games/{'1' * 32}"))


def test_migrations_run_once_and_all_or_nothing(db, monkeypatch):
    def add_title(op):
        op.add_column("games", Column("title", Text))

    def fail(op):
        op.execute("SELECT absent")

    open_database(db).close()
    released = migrations.STEPS
    monkeypatch.setattr(migrations, "STEPS", (*released, add_title, fail))
    with pytest.raises(sh.SetupError, match="absent"):
        open_database(db)
    monkeypatch.setattr(migrations, "STEPS", (*released, add_title))
    for _ in range(2):
        open_database(db).close()
    assert sql(db, "SELECT title FROM games") == []
    monkeypatch.setattr(migrations, "STEPS", released)
    with pytest.raises(sh.SetupError, match=f"has schema version {len(released) + 1}"):
        open_database(db)


def test_the_migrations_make_the_tables_that_the_queries_use(db):
    with closing(open_database(db)) as database, database.transaction(writes=False) as connection:
        for name, table in tables.tables.items():
            made = inspect(connection).get_columns(name)
            assert [(one["name"], one["type"].python_type, one["nullable"]) for one in made] == [
                (one.name, one.type.python_type, one.nullable) for one in table.columns
            ]


def test_commits_wait_for_the_disk(db):
    # A kill cannot show this, since the system's cache outlives the process.
    query = "SHOW synchronous_commit" if is_postgres(db) else "PRAGMA synchronous"
    with closing(open_database(db)) as database, database.transaction(writes=True) as connection:
        assert connection.exec_driver_sql(query).scalar() in ("on", 2)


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


@sqlite_only
def test_one_file_has_one_server_and_may_be_backed_up(serve, tmp_path):
    server = serve()
    assert "in use by another server" in cli.run("serve", "--port", 0, "--db", server.db).refusal()
    room = Room(server)
    sql(server.db, f"VACUUM INTO '{tmp_path / 'copy.db'}'")
    assert (room.created["id"],) in sql(tmp_path / "copy.db", "SELECT id FROM games")
    open_database(tmp_path / "copy.db").close()
