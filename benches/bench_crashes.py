"""200 rooms on two workers, through 200 kills of a worker and 10 crashes of PostgreSQL."""

from support.chaos import Chaos
from support.postgres import Postgres
from support.server import Server


def test_crashes(figure):
    with Postgres() as postgres, Server(postgres.new_database(), "--workers", 2) as server:
        chaos = Chaos(server, postgres, rooms=200, thinking_seconds=2)
        chaos.run(kills=200, restarts=10, pause=0.6)
    assert "Traceback" not in server.log()
    for name, count in chaos.counts.items():
        figure(f"server under crashes: {name}", count, "")
    figure("server under crashes: the slowest 503", 1000 * max(chaos.refusal_seconds), "ms")
