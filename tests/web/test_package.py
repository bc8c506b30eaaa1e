"""The package as a user installs it: its size, its types, and its loading."""

import gzip
import json
import shutil
from pathlib import Path

import pytest

import sternhalma as sh
from support.web import ROOT, built_site, run

TSC = ["--strict", "--target", "es2022", "--module", "nodenext"]

MISUSES = """
import { Engine, Game, Position } from "sternhalma";
import "sternhalma/sternhalma-board.js";
import { Room } from "sternhalma/sternhalma-client.js";
const room = await Room.create({ computers: { blue: 1 } }, { WebSocket, storage: localStorage });
document.createElement("sternhalma-board").view = room.game;
room.addEventListener("message", ({ detail }) => room.send(detail));
// @ts-expect-error
room.join({ color: "pink" });
// @ts-expect-error
room.game.seats.red?.nmae;
const game = new Game();
document.createElement("sternhalma-board").view = game.view();
// @ts-expect-error
game.play(7);
// @ts-expect-error
game.concede("pink");
// @ts-expect-error
game.winner.length;
// @ts-expect-error
new Position();
// @ts-expect-error
new Engine().search(game, { level: "3" });
"""
CLIENT_AGREES = """
import { Room as Source } from "./client/room.js";
import type { Room } from "./sternhalma-client.js";
const room: Room = await Source.open("");
const undeclared: Record<Exclude<keyof Source, keyof Room>, never> = {};
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A project that has installed what `npm pack` makes."""
    folder = tmp_path_factory.mktemp("project")
    (folder / "package.json").write_text('{"type": "module"}')
    quiet = ["--offline", "--no-audit", "--no-update-notifier", "--cache", folder / "cache"]
    (packed,) = json.loads(run("npm", "pack", built_site(), "--json", *quiet, cwd=folder))
    assert packed["id"] == f"sternhalma@{sh.__version__}"
    run("npm", "install", packed["filename"], *quiet, cwd=folder)
    return folder


def test_the_example_passes_strict_tsc_and_runs(project):
    shutil.copy(ROOT / "examples" / "self_play.ts", project)
    (project / "misuses.ts").write_text(MISUSES)
    run("tsc", *TSC, "self_play.ts", "misuses.ts", cwd=project)
    (game,) = sh.records.loads(run("node", "self_play.js", cwd=project))
    assert game.winner == "red"


@pytest.mark.parametrize("check", ["--checkJs", "--strict"])
def test_the_source_agrees_with_its_typings(tmp_path, check):
    """`--checkJs` also checks the calls into Rust, and `--strict` which results can be null."""
    folder = shutil.copytree(built_site(), tmp_path / "package")
    (folder / "typings").mkdir()
    # Beside its source, a typings file would hide it from tsc.
    for file in list(folder.glob("*.d.ts")):
        file.rename(folder / "typings" / file.name)
    shutil.copy(Path(__file__).with_name("typings.ts"), folder)
    options = ["--noEmit", "--allowJs", "--skipLibCheck", "--module", "nodenext"]
    run("tsc", check, *options, "typings.ts", cwd=folder)


def test_the_client_agrees_with_its_typings(tmp_path):
    folder = shutil.copytree(built_site(), tmp_path / "package")
    (folder / "check.ts").write_text(CLIENT_AGREES)
    run("tsc", *TSC, "--noEmit", "--checkJs", "--skipLibCheck", "check.ts", cwd=folder)


def test_it_takes_at_most_300_kb_gzipped():
    site = built_site()
    files = [site / "sternhalma_bg.wasm", site / "sternhalma.js", *site.glob("lib/*.js")]
    assert sum(len(gzip.compress(file.read_bytes(), 6)) for file in files) <= 300_000


def test_it_says_when_it_is_not_loaded_and_loads_from_bytes_after_a_failure(project):
    script = """
        import { readFileSync } from "node:fs";
        import init, { Game } from "sternhalma";
        await init(new Uint8Array(8)).catch(({ name }) => console.log(name));
        try { new Game(); } catch ({ message }) { console.log(message); }
        const bytes = readFileSync("node_modules/sternhalma/sternhalma_bg.wasm");
        await Promise.all([init(bytes), init()]);
        console.log(new Game().turn);
    """
    assert run("node", "--input-type=module", "-e", script, cwd=project).splitlines() == [
        "CompileError",
        "Sternhalma is not loaded yet: call `await init()` first",
        "red",
    ]


def test_its_inner_modules_are_private(project):
    script = 'await import("sternhalma/lib/module.js").catch(({ code }) => console.log(code));'
    printed = run("node", "--input-type=module", "-e", script, cwd=project)
    assert printed.strip() == "ERR_PACKAGE_PATH_NOT_EXPORTED"
