"""The WebAssembly package in Chromium, beside the native portable kernel."""

import statistics

import pytest

from browser.conftest import chromium  # noqa: F401
from support import cli, vectors
from support.web import built_site, file_server

FENS = [row["fen"] for row in vectors.load("bench.jsonl")]
NODES = 300_000

# Both sides warm up first. Each piece of work gives a count.
IN_PYTHON = """
import time, sternhalma as sh
engine = sh.Engine()
for position in map(sh.Position.from_fen, {fens}):
    position.perft(3, threads=1), engine.search(position, nodes=1000), engine.clear()
    started = time.perf_counter()
    print({work}, time.perf_counter() - started)
"""
IN_PAGE = """async (fens) => {{
  const {{ default: init, Engine, Position }} = await import("./sternhalma.js");
  await init();
  const engine = (window.engine ??= new Engine());
  return fens.map(Position.fromFen).map((position) => {{
    position.perft(3), engine.search(position, {{ nodes: 1000 }}), engine.clear();
    const started = performance.now();
    return [{work}, (performance.now() - started) / 1000];
  }});
}}"""
WORK = {
    "perft": ("position.perft(4)", "position.perft(4, threads=1)", "leaves"),
    "search": (
        f"engine.search(position, {{ nodes: {NODES} }}).nodes",
        f"engine.search(position, nodes={NODES}).nodes",
        "nodes",
    ),
}


@pytest.fixture
def page(chromium):  # noqa: F811
    with file_server(built_site()) as url, chromium.new_page() as page:
        page.goto(f"{url}package.json")
        yield page


@pytest.mark.parametrize("task", WORK)
def test_in_chromium(compare, page, task):
    javascript, python, unit = WORK[task]
    all_counts = set()

    def geometric_means(pairs):
        counts, seconds = zip(*[(int(count), float(time)) for count, time in pairs], strict=True)
        all_counts.add(counts)
        return statistics.geometric_mean(counts), statistics.geometric_mean(seconds)

    def in_chromium():
        return geometric_means(page.evaluate(IN_PAGE.format(work=javascript), FENS))

    def natively():
        printed = cli.python(IN_PYTHON.format(fens=FENS, work=python), STERNHALMA_KERNEL="portable")
        return geometric_means(map(str.split, printed.splitlines()))

    compare(f"{task}, Chromium", in_chromium, {"portable": natively}, unit, rounds=21)
    assert len(all_counts) == 1
