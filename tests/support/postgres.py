"""A real PostgreSQL, and a real PgBouncer in front of it."""

import itertools
import subprocess
from pathlib import Path

from support.daemons import Daemon, program
from support.server import sql

PASSWORD = "hunter2-secret"


class Postgres(Daemon):
    """`with Postgres() as postgres` runs it. `postgres.new_database()` returns a URL."""

    signal = "QUIT"

    def __init__(self):
        super().__init__()
        folders = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
        self._programs = program("initdb", *folders).parent
        self._numbers = itertools.count()
        self._url = f"postgresql://games:{PASSWORD}@127.0.0.1:{self.port}"

    def set_up(self):
        (self.folder / "password").write_text(PASSWORD)
        flags = "-D data -U games --pwfile password -A password -E UTF8 --no-locale --no-sync"
        self.run(self._programs / "initdb", *flags.split())
        flags = ["-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        # The tests crash PostgreSQL but never the system, whose cache then keeps every write.
        flags += ["-c", "fsync=off"]
        return [self._programs / "postgres", *flags]

    def is_ready(self):
        ready = [self._programs / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(self.port)]
        return subprocess.run(ready).returncode == 0

    def new_database(self, options=""):
        name = f"games{next(self._numbers)}"
        self.administer(f"CREATE DATABASE {name} {options}")
        return f"{self._url}/{name}"

    def administer(self, statement):
        """Run a statement from outside the tests' databases."""
        return sql(f"{self._url}/postgres", statement)

    def client(self, name, db, *flags):
        """Run a program such as `pg_dump`."""
        return subprocess.run([self._programs / name, "-d", db, *flags], stdout=subprocess.PIPE)


class PgBouncer(Daemon):
    """`url` leads to the database `db`, through at most `connections` that all clients share."""

    def __init__(self, postgres, db, mode, connections):
        super().__init__()
        self._program = program("pgbouncer")
        self.url = db.replace(f":{postgres.port}/", f":{self.port}/")
        self._settings = (
            f"[databases]\n* = host=127.0.0.1 port={postgres.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            "auth_type = plain\nauth_file = users\n"
            f"pool_mode = {mode}\ndefault_pool_size = {connections}\n"
        )

    def set_up(self):
        (self.folder / "users").write_text(f'"games" "{PASSWORD}"\n')
        (self.folder / "pgbouncer.ini").write_text(self._settings)
        return [self._program, "pgbouncer.ini"]
