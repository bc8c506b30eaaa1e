"""docs/server.md: its examples print what their comments say, and its tables are complete."""

import dataclasses
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import sternhalma.server
from sternhalma.server import Settings
from support.server import sqlite_only

PAGE = (Path(__file__).parents[2] / "docs" / "server.md").read_text(encoding="utf-8")


def check_examples(server, language, comment, command):
    code = "\n".join(re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL))
    expected = re.findall(rf"^{comment} (.*)", code, re.MULTILINE)
    assert expected
    code = code.replace("http://127.0.0.1:8000", server.url)
    environment = os.environ | {"no_proxy": "127.0.0.1"}
    done = subprocess.run(
        command, input=code, env=environment, capture_output=True, text=True, timeout=120
    )
    assert (done.returncode, done.stdout.splitlines()) == (0, expected), done.stderr


def require(*programs):
    if missing := [program for program in programs if not shutil.which(program)]:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{missing[0]} is not installed")


@sqlite_only
def test_the_curl_examples(server):
    require("curl", "jq")
    check_examples(server, "sh", "#", ["sh", "-e"])


@sqlite_only
def test_the_javascript_example(server):
    require("node")
    # Before Node 22, WebSocket is behind a flag.
    has_sockets = subprocess.run(["node", "-e", "WebSocket"], capture_output=True).returncode == 0
    flags = [] if has_sockets else ["--experimental-websocket"]
    check_examples(server, "js", "//", ["node", "--input-type=module", *flags])


def test_the_limits_are_stated_with_their_defaults():
    for field in dataclasses.fields(Settings):
        if type(field.default) in (int, float):
            assert f"| `--{field.name.replace('_', '-')}` | {field.default:g} |" in PAGE


def test_every_refusal_is_listed():
    modules = Path(sternhalma.server.__file__).parent.rglob("*.py")
    source = "".join(module.read_text(encoding="utf-8") for module in modules)
    reasons = set(re.findall(r'RefusalError\(\s*"(\w+)"', source))
    assert len(reasons) > 25
    assert {reason for reason in reasons if f"`{reason}`" not in PAGE} == set()
