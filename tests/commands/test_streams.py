"""Commands whose standard streams are closed, full, or not in UTF-8."""

import os
import subprocess
from pathlib import Path

import pytest

import sternhalma as sh
from support import cli

pytestmark = pytest.mark.skipif(os.name != "posix", reason="it needs a POSIX shell")


def outcome(*arguments, redirect="", stdout=subprocess.PIPE, typed=b"", **environment):
    done = subprocess.run(
        ["sh", "-c", f'exec "$@" {redirect}', "sh", *cli.COMMAND, *arguments],
        input=typed,
        stdout=stdout,
        stderr=subprocess.PIPE,
        env=os.environ | {"PYTHONUNBUFFERED": ""} | environment,
        timeout=120,
    )
    return cli.Outcome(done.returncode, (done.stdout or b"").decode(), done.stderr.decode())


@pytest.mark.parametrize("arguments", [["moves"], ["play", "1", "1"]], ids=" ".join)
def test_a_pipe_without_a_reader_ends_a_command_quietly(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        assert outcome(*arguments, stdout=pipe) == (1, "", "")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
def test_a_full_disk_gets_one_line():
    assert "No space left" in outcome("show", redirect=">/dev/full").refusal()


@pytest.mark.parametrize(
    ("arguments", "redirect", "printed"),
    [
        (["check", "-"], "<&-", "0 valid games, 0 invalid\n"),
        (["show"], ">&-", ""),
        (["check", "-"], "2>&-", "0 valid games, 0 invalid\n"),
    ],
)
def test_a_closed_stream_is_an_empty_one(arguments, redirect, printed):
    assert outcome(*arguments, redirect=redirect) == (0, printed, "")


def test_text_outside_the_encoding_is_escaped(tmp_path):
    game = sh.Game()
    game.tags["Red"] = "Zoë"
    sh.records.write(tmp_path / "game.ccn", game)
    for arguments in ["replay", tmp_path / "game.ccn"], ["play", "human:Zoë", "human"]:
        status, out, err = outcome(*arguments, typed="é\n".encode(), PYTHONIOENCODING="ascii")
        assert (status, err) == (0, "")
        assert "Zo\\xeb" in out
