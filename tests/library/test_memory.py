"""Under a cap on its memory, a call raises, and the interpreter goes on."""

import sys

import pytest

import sternhalma as sh
from support import cli
from support.positions import SLOWEST_FEN

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS and /proc")
PROGRAM = """
import copy, os, resource, numpy as np, sternhalma as sh
sh.perft, sh.TreeSearch, sh.Engine
flat = lambda leaves: (None, np.zeros(len(leaves)))
{setup}
used = int(open("/proc/self/statm").read().split()[0]) * os.sysconf("SC_PAGE_SIZE")
_, uncapped = resource.getrlimit(resource.RLIMIT_AS)
resource.setrlimit(resource.RLIMIT_AS, (used + {spare} * 2**20, uncapped))
for call in {calls!r}:
    try:
        eval(call)
    except sh.SetupError as error:
        assert "not enough memory" in str(error), error
    else:
        raise AssertionError(call + " did not run out")
if {is_lifted}:
    resource.setrlimit(resource.RLIMIT_AS, (uncapped, uncapped))
print({after})
"""


def after_running_out(setup, spare, calls, after, is_lifted=True):
    return cli.python(PROGRAM.format(**locals()))


@pytest.mark.parametrize(("rules", "spare"), [("", 20), ("finish_chains", 60)])
def test_a_batch_is_as_it_was(rules, spare):
    setup = f"""
batch = sh.Batch(400_000, rules={rules!r}, threads=1)
actions, starts = batch.sample(), [batch.position(0)] * len(batch)
"""
    calls = ["batch.legal_moves()", "batch.step(actions)", "batch.afterstates()"]
    calls += ["copy.copy(batch)", "sh.TreeSearch(batch)", "sh.Batch.from_positions(starts)"]
    assert after_running_out(setup, spare, calls, "batch.turn.any()") == "False"


@pytest.mark.parametrize("spare", [12, 250])
@pytest.mark.parametrize(("selection", "leaves"), [("gumbel", 1024), ("puct", 1)])
def test_a_tree_search_can_go_on(selection, leaves, spare):
    setup = f"search = sh.TreeSearch(sh.Batch(4096, threads=2), {selection!r})"
    calls = [f"search.run(flat, 1024, leaves={leaves})"]
    after = "search.run(flat, 2).visits.sum() >= 2 * 4096"
    assert after_running_out(setup, spare, calls, after) == "True"


@pytest.mark.parametrize(
    ("call", "spare"),
    [
        ("sh.perft.count(sh.Position.start(6), 13, threads=1)", 150),
        ("sh.perft.count(sh.Position.start(6), 13, threads=1, split=0, hash_mb=9999)", 200),
        ("sh.Engine(1).search(sh.Position.from_pieces({'red': range(10)}), depth=15)", 8),
    ],
)
def test_counts_and_searches(call, spare):
    assert after_running_out("", spare, [call], "sh.Position.start().perft(2)") == "196"


def test_finish_chains_needs_little_memory_at_its_worst():
    found = after_running_out(
        "", 30, [], f"sh.Position.from_fen({SLOWEST_FEN!r}).count_moves()", is_lifted=False
    )
    assert int(found) == sh.Position.from_fen(SLOWEST_FEN).count_moves()
