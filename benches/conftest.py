"""Fixtures that measure, and the table of figures that a run ends with."""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

import pytest

FIGURES = {}


def pytest_addoption(parser):
    parser.addoption("--figures", type=Path, help="write the figures to this JSON file")


@pytest.fixture
def figure():
    """`figure(label, value, unit)` puts a measured number in the closing table."""

    def record(label, value, unit):
        FIGURES[label] = {"value": value, "unit": unit}

    return record


@pytest.fixture
def compare(benchmark, figure):
    """`compare(label, ours, {name: baseline}, unit)` returns the median ratio to each baseline.

    Each callable does some work and returns how many `unit`s it did, or a pair of that and the
    seconds, if it keeps its own time. They take turns, so that all see the same noise.
    """

    def run(label, ours, baselines, unit, rounds=7):
        rates = {name: [] for name in ["ours", *baselines]}

        def measure(name, work):
            started = time.perf_counter()
            done = work()
            elapsed = time.perf_counter() - started
            count, seconds = done if isinstance(done, tuple) else (done, elapsed)
            rates[name].append(count / seconds)

        def measure_baselines():
            for name, work in baselines.items():
                measure(name, work)

        benchmark.pedantic(lambda: measure("ours", ours), setup=measure_baselines, rounds=rounds)
        figure(label, statistics.median(rates["ours"]), f"{unit}/s")
        ratios = {}
        for name in baselines:
            pairs = zip(rates["ours"], rates[name], strict=True)
            ratios[name] = statistics.median(own / other for own, other in pairs)
            figure(f"{label} [{name}]", statistics.median(rates[name]), f"{unit}/s")
            figure(f"{label} / {name}", ratios[name], "times")
        return ratios

    return run


@pytest.fixture
def peak_memory():
    """`peak_memory(code)` is the peak resident MiB of a fresh interpreter that runs `code`."""

    def run(code):
        # Unlike `ru_maxrss`, this high-water mark is not inherited from the parent.
        report = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
        output = subprocess.check_output([sys.executable, "-c", f"{code}\n{report}"], text=True)
        return int(output.split()[-1]) / 1024

    return run


def pytest_terminal_summary(terminalreporter, config):
    terminalreporter.section("figures")
    for label, found in FIGURES.items():
        terminalreporter.line(f"{label:<70}{found['value']:>18,.2f} {found['unit']}")
    if path := config.getoption("--figures"):
        path.write_text(json.dumps(FIGURES, indent=1))
