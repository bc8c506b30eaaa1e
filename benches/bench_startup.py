"""The time that a fresh process takes, beside an interpreter that does nothing."""

import os
import subprocess
import sys

import pytest

# What the console script runs.
COMMAND = "from sternhalma._cli import main; main()"
STARTS = {
    "import sternhalma": ["import sternhalma"],
    "sternhalma --help": [COMMAND, "--help"],
    "sternhalma show": [COMMAND, "show"],
}
# An installed package has its bytecode.
ENVIRONMENT = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}


def start(code, *arguments):
    command = [sys.executable, "-c", code, *arguments]
    subprocess.run(command, env=ENVIRONMENT, stdout=subprocess.DEVNULL, check=True)
    return 1


@pytest.mark.parametrize("label", STARTS)
def test_startup(label, compare, figure):
    start(*STARTS[label])
    bare = {"bare Python": lambda: start("pass")}
    ratios = compare(label, lambda: start(*STARTS[label]), bare, "starts", rounds=41)
    figure(f"{label}, time / bare Python", 1 / ratios["bare Python"], "times")
