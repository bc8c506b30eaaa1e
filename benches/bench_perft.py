"""Perft beside the mailbox baseline, its scaling with threads, house rules, and memory."""

import statistics
import subprocess
import time
from pathlib import Path

import pytest

import sternhalma as sh
from support import cli, kernels, vectors
from support.positions import SLOWEST_FEN

ROWS = vectors.load("bench.jsonl")
POSITIONS = [sh.Position.from_fen(row["fen"]) for row in ROWS]
MANY_CHAINS = next(
    row for row in vectors.load("standard.jsonl") if row["about"] == "very many chains"
)
DEPTH = 4


@pytest.fixture(scope="session")
def mailbox(tmp_path_factory):
    """The baseline, built for this very processor, which the wheel is not."""
    program = tmp_path_factory.mktemp("baseline") / "mailbox"
    flags = ["-O", "--edition=2024", "-Ctarget-cpu=native", "-Ccodegen-units=1"]
    source = Path(__file__).with_name("mailbox.rs")
    subprocess.run(["rustc", *flags, source, "-o", program], check=True)
    return lambda fen: subprocess.check_output([program, str(DEPTH), fen], text=True)


def native(kernel):
    code = (
        "import time, sternhalma as sh; position = sh.Position.from_fen({!r}); "
        # A count takes about a millisecond, so the first one would mostly time loading the code.
        f"position.perft({DEPTH}, threads=1); started = time.perf_counter(); "
        f"print(position.perft({DEPTH}, threads=1), time.perf_counter() - started)"
    )
    return lambda fen: cli.python(code.format(fen), STERNHALMA_KERNEL=kernel)


def geometric_mean_rate(generator):
    """A count and seconds whose quotient is the geometric mean of the six rates."""
    expected = [position.perft(DEPTH) for position in POSITIONS]

    def run():
        outputs = [generator(row["fen"]).split() for row in ROWS]
        assert [int(count) for count, _ in outputs] == expected
        times = [float(seconds) for _, seconds in outputs]
        return statistics.geometric_mean(expected), statistics.geometric_mean(times)

    return run


@pytest.mark.parametrize("kernel", kernels.available(sh.kernel()))
def test_perft(compare, mailbox, kernel):
    baselines = {"mailbox": geometric_mean_rate(mailbox)}
    ours = geometric_mean_rate(native(kernel))
    compare(f"perft, {kernel}", ours, baselines, "leaves", rounds=21)


def test_two_threads(compare):
    def count(threads):
        leaves = POSITIONS[0].perft(ROWS[0]["depth"], threads)
        assert leaves == ROWS[0]["leaves"]
        return leaves

    compare("perft, two threads", lambda: count(2), {"one thread": lambda: count(1)}, "leaves")


RULES = ["anti_block", "no_foreign_stops", "target_lock", "long_jumps", "finish_chains"]


@pytest.mark.parametrize("rule", RULES)
def test_house_rule_perft(compare, rule):
    def count(rules):
        positions = [sh.Position.from_fen(f"{row['fen']} {rules}") for row in ROWS]
        # Rules change the number of leaves, so this counts the positions whose moves are made.
        depth = 3 if rule == "finish_chains" else DEPTH
        generated = sum(position.perft(depth - 1) for position in positions)

        def run():
            for position in positions:
                position.perft(depth, threads=1)
            return generated

        return run

    compare(f"perft, {rule}", count(rule), {"standard": count("")}, "positions", rounds=21)


@pytest.mark.parametrize("rule", RULES)
def test_house_rule_games(compare, rule):
    def play(rules):
        return lambda: int(sh.simulate(4000, seed=1, rules=rules, threads=1).plies.sum())

    compare(f"greedy games, {rule}", play(rule), {"standard": play("")}, "plies", 21)


@pytest.mark.parametrize("what", ["legal moves", "canonical paths"])
def test_finish_chains_with_many_chains(benchmark, figure, what):
    position = sh.Position.from_fen(MANY_CHAINS["fen"] + " finish_chains")
    moves = position.legal_moves()
    work = position.legal_moves if what == "legal moves" else lambda: [*map(position.path, moves)]
    benchmark.pedantic(work, rounds=7)
    figure(f"finish_chains, 1.3M chains, {what}", benchmark.stats["median"] * 1e3, "ms")


def test_finish_chains_at_its_worst(benchmark, figure):
    position = sh.Position.from_fen(SLOWEST_FEN)
    benchmark.pedantic(position.legal_moves, rounds=3)
    figure("finish_chains, worst known, legal moves", benchmark.stats["median"] * 1e3, "ms")


@pytest.mark.parametrize("what", ["search", "perft"])
def test_finish_chains_is_stopped_at_its_worst(benchmark, figure, what):
    position, engine, delays = sh.Position.from_fen(SLOWEST_FEN), sh.Engine(1), []

    def search():
        deadline = time.perf_counter() + 0.05
        engine.search(position, time=0.05)
        return deadline

    def perft():
        def interrupt(done, total):
            raise KeyboardInterrupt(time.perf_counter())

        with pytest.raises(KeyboardInterrupt) as caught:
            position.perft(3, threads=1, progress=interrupt)
        return caught.value.args[0]

    def measure():
        stopped_at = {"search": search, "perft": perft}[what]()
        delays.append(time.perf_counter() - stopped_at)

    benchmark.pedantic(measure, rounds=9)
    figure(f"finish_chains, worst known, end of a {what}", statistics.median(delays) * 1e3, "ms")


@pytest.mark.parametrize("parts", [1_000, 10_000])
def test_the_cost_of_a_checkpoint(tmp_path, compare, parts):
    def count(checkpoint=None):
        (tmp_path / "count.json").unlink(missing_ok=True)
        sh.perft.count(sh.Position.start(), 6, split=4, parts=parts, checkpoint=checkpoint)
        return parts

    label = f"perft 6 in {parts:,} parts, with a checkpoint"
    compare(label, lambda: count(tmp_path / "count.json"), {"without": count}, "parts")


def test_memory_is_constant(peak_memory, figure):
    setup = f"import sternhalma as sh; crowd = sh.Position.from_fen({MANY_CHAINS['fen']!r})\n"
    chains = "sum(1 for hole in crowd.pieces('red') for _ in crowd.jump_chains(hole))"
    for label, code in {
        "idle": "",
        "perft 4": "sh.Position.start().perft(4)",
        "perft 7": "sh.Position.start().perft(7)",
        "1.3M chains": f"assert {chains} == {MANY_CHAINS['chains']}",
    }.items():
        figure(f"peak memory, {label}", peak_memory(setup + code), "MiB")
