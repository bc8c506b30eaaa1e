"""Running the `sternhalma` command, and Python code, from tests."""

import contextlib
import io
import json
import os
import subprocess
import sys
from typing import NamedTuple

from sternhalma import _cli

COMMAND = [sys.executable, "-m", "sternhalma"]


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    def refusal(self):
        """The message of a user's mistake, which is one line with exit status 2."""
        assert (self.status, self.out, self.err.count("\n")) == (2, "", 1), self
        # That message names the option too, and would pass for any refusal of its value.
        assert "No such option" not in self.err
        return self.err


def run(*arguments):
    """Run a command in this process."""
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        status = _cli.run([str(argument) for argument in arguments])
    return Outcome(status, out.getvalue(), err.getvalue())


def python(code, **environment):
    """What `code` prints in a fresh interpreter."""
    done = subprocess.run(
        [sys.executable, "-c", code],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()
