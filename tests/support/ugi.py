"""Talking to our UGI engine, and commands for the mock one."""

import io
import shlex
import sys

import sternhalma as sh
from support import mock_engine


def talk(*lines, **settings):
    """What our engine says to these lines."""
    answers = io.BytesIO()
    sh.ugi.serve(io.BytesIO("\n".join(lines).encode()), answers, **settings)
    return answers.getvalue().decode("ascii").splitlines()


def mock_command(*arguments):
    return [sys.executable, mock_engine.__file__, *map(str, arguments)]


def mock(*arguments):
    """The mock engine as an entrant."""
    return "ugi:" + shlex.join(mock_command(*arguments))
