"""The folder that `make web` writes: running it in Node, serving it, and its JSON shapes."""

import json
import os
import shutil
import subprocess
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import sternhalma as sh

ROOT = Path(__file__).parents[2]

_SCRIPT = """
import {{ readFileSync }} from "node:fs";
import init, * as sh from {package};
await init();
const {{ Engine, Game, Position, geometry }} = sh;
const {{ {names} }} = JSON.parse(readFileSync(0, "utf8"));
function refusal(call) {{
  try {{
    call();
    return null;
  }} catch (error) {{
    return {{ ...error, message: error.message }};
  }}
}}
console.log(JSON.stringify(await (async () => {{ {body} }})()));
"""


def leave_out(reason):
    """Skips a test whose tool is missing, which CI does not allow."""
    if os.environ.get("CI"):
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


def program(name):
    return shutil.which(name) or leave_out(f"this test needs {name} on PATH")


def built_site():
    folder = Path(os.environ.get("STERNHALMA_WEB", ROOT / "target" / "web"))
    if not (folder / "sternhalma_bg.wasm").exists():
        leave_out("`make web` has not run; it needs `rustup target add wasm32-unknown-unknown`")
    return folder


def run(name, *arguments, **options):
    """What a program prints."""
    command = [program(name), *arguments]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def node(body, **values):
    """What a JavaScript function's `body` returns. It sees the package, `refusal` and `values`."""
    package = json.dumps((built_site() / "sternhalma.js").as_uri())
    script = _SCRIPT.format(package=package, names=", ".join(values), body=body)
    return json.loads(run("node", "--input-type=module", "-e", script, input=json.dumps(values)))


def move_json(path):
    names = [sh.board.name(hole) for hole in path]
    return {"move": "-".join(names[:1] + names[-1:]) or "pass", "path": names}


def ply_json(ply):
    return {"color": ply.color, **move_json(ply.path)}


def view_json(position):
    pieces = {color: [*map(sh.board.name, position.pieces(color))] for color in position.colors}
    teams = {
        "teams": [list(team) for team in dict.fromkeys(map(position.team, position.colors))],
        "finished": [
            color
            for color in position.colors
            if set(position.pieces(color)) <= set(sh.board.target(color, position.rules))
        ],
    }
    return {
        **(teams if position.rules.teams else {}),
        "fen": position.fen(),
        "turn": position.turn,
        "winner": position.winner,
        "places": list(position.places),
        "pieces": pieces,
        "legal_moves": [move_json(position.path(move)) for move in position.legal_moves()],
    }


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def file_server(folder):
    """Serves a folder on loopback as any file host would, and yields its address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_QuietHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
