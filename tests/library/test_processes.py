"""Ctrl-C, the GIL, forks and imports, each in an interpreter of its own."""

import os
import textwrap

import pytest

import sternhalma as sh
from support import cli, kernels
from support.positions import SLOWEST_FEN

posix_only = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and signals")
HEAVY = {
    *("dask", "fastapi", "gymnasium", "numpy", "pettingzoo", "pyarrow", "rich", "uvicorn"),
    *("anywidget", "asyncio", "json", "sqlite3", "statistics"),
}
PRELUDE = """
import os, signal, threading, sternhalma as sh
crowd = sh.Position.from_fen(
    "1/2/3/1BP1/5Y1G5/2OBOBPYPY2/1G1O1G1Y1B1/1OGBYGPBY1/1G1BRP1B1/1GPOOYYOB1/1P1Y1G1G1O1/"
    "3PPBPOO3/5Y1G5/4/3/2/1 R finish_chains"
)
"""


def run(code, **environment):
    return cli.python(PRELUDE + textwrap.dedent(code), **environment)


@posix_only
@pytest.mark.parametrize(
    "endless",
    [
        "sh.Position.start().perft(12, threads=1)",
        "sh.Position.start().divide(12, threads=3, hash_mb=8)",
        "crowd.perft(12)",
        "sh.simulate(10**7, agents='random')",
        "sh.simulate(1000, players=6, agents='random', max_plies=None)",
        "sh.simulate(1000, players=6, agents='greedy:noise=0.99', max_plies=None)",
        "sh.solve('anti_block,camp3,diamond49')",
        "sh.Batch(100).sample('search:time=100')",
        "sh.Batch(100, max_plies=None).playouts(100, 'random')",
        "sh.Batch(100, 6, max_plies=None, opening_plies=10**9)",
        "sh.match.run(['search:depth=60'] * 2, threads=1)",
        "sh.match.run(['search:depth=60'] * 2, threads=2)",
    ],
)
def test_ctrl_c_stops_a_long_call(endless):
    # The signal comes from a Python thread, so it is sent only if the call releases the GIL.
    code = f"""
        sh.Batch, sh.match, sh.simulate, sh.solve
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
            {endless}
        except KeyboardInterrupt:
            print("stopped", sh.Position.start().perft(4))
    """
    assert run(code) == "stopped 115600"


@posix_only
@pytest.mark.parametrize(
    "endless", ["pickle.loads(saved)", "search.run(flat)", "batch.step(batch.sample())"]
)
def test_ctrl_c_stops_a_batch_of_slow_positions(endless):
    code = f"""
        import pickle, numpy as np
        slow = sh.Position.from_fen({SLOWEST_FEN!r})
        pieces = {{color: slow.pieces(color) for color in slow.colors}}
        before = sh.Position.from_pieces(pieces, slow.colors[-1], slow.rules)
        batch = sh.Batch(10_000, start=before)
        search = sh.TreeSearch(batch)
        flat = lambda leaves: (None, np.zeros((len(leaves), len(slow.colors))))
        saved = pickle.dumps(batch).replace(before.fen().encode(), slow.fen().encode())
        # The start stays quick, so that each game has moves of its own to find.
        saved = saved.replace(slow.fen().encode(), before.fen().encode(), 1)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
            {endless}
        except KeyboardInterrupt:
            print("stopped", batch.position(0) == before)
    """
    assert run(code) == "stopped True"


@posix_only
def test_threaded_work_goes_on_after_a_fork():
    code = """
        def work():
            batch = sh.Batch(2048, seed=1, threads=2)
            batch.step(batch.sample("greedy"))
            games = sh.simulate(50, seed=1, threads=2)
            perft = sh.Position.start().perft(5, threads=2)
            return perft, batch.observe().tobytes(), games.plies.tobytes()

        before = work()
        if (child := os.fork()) == 0:
            signal.alarm(60)
            os._exit(0 if work() == before else 1)
        print(os.waitpid(child, 0)[1])
    """
    assert run(code) == "0"


@pytest.mark.parametrize("wanted", kernels.available(sh.kernel()))
def test_every_kernel_plays_the_seeded_games_of_this_release(wanted):
    """A change of these games needs a new version, or datasets would be continued with others."""
    code = """
        import hashlib
        digest = hashlib.sha256()
        for players in 2, 6:
            for agent in "random", "greedy:noise=0.1", ["random", "greedy"] * (players // 2):
                digest.update(sh.simulate(70, players, agent, 1, keep_moves=True).moves)
                batch = sh.Batch(70, players, 1)
                for _ in range(100):
                    batch.step(batch.sample(agent))
                    digest.update(batch.action_mask())
        searched = hashlib.sha256()
        for players in 2, 6:
            for agent in "search:level=2", "search:depth=3":
                searched.update(sh.simulate(2, players, agent, 1, keep_moves=True).moves)
        print(sh.kernel(), sh.__version__, digest.hexdigest()[:16], searched.hexdigest()[:16])
    """
    kernel, *games = run(code, STERNHALMA_KERNEL=wanted).split()
    assert kernel == wanted
    assert games == ["0.2.0", "4a4b8cca28a8881a", "e16863a85d1b198f"]


@pytest.mark.parametrize(
    "name", ["abacus", *sorted({*kernels.FASTEST_FIRST} - {*kernels.available(sh.kernel())})]
)
def test_a_kernel_that_cannot_be_had_is_refused(name):
    code = "try: import sternhalma\nexcept ImportError as error: print(error)"
    known = ", ".join(kernels.available(sh.kernel()))
    assert cli.python(code, STERNHALMA_KERNEL=name) == (
        f'STERNHALMA_KERNEL is "{name}", but this processor\'s kernels are {known}'
    )


def modules_loaded_by(code):
    """Apart from those that the interpreter starts with, which depend on what is installed."""
    script = f"import sys; bare = {{*sys.modules}}; {code}; print('\\n', *{{*sys.modules}} - bare)"
    return set(cli.python(script).splitlines()[-1].split())


def test_the_import_loads_nothing_heavy():
    loaded = modules_loaded_by("import sternhalma")
    assert "sternhalma._native" in loaded
    assert loaded & {*HEAVY, "sternhalma.board", "typer"} == set()


def test_the_help_loads_nothing_heavy():
    loaded = modules_loaded_by("from sternhalma import _cli; _cli.run(['--help'])")
    assert "typer" in loaded
    assert loaded & {*HEAVY, "sternhalma.records"} == set()


def test_the_server_loads_on_first_use_like_the_other_modules():
    assert cli.python("import sternhalma as sh; print(sh.server.Settings().db)") == "sternhalma.db"
