"""The WebAssembly package, bundled for a browser by esbuild."""

import shutil

import pytest
from playwright.sync_api import expect

from support.web import built_site, file_server, run

APP = """
import "sternhalma/sternhalma-board.js";
%s.then(() => {
  const game = new Game();
  game.play("c2-e8");
  const board = document.querySelector("sternhalma-board");
  board.geometry = geometry();
  board.view = game.view();
  document.title = `perft ${game.start.perft(3)}`;
});
"""
PLAIN = 'import init, { Game, geometry } from "sternhalma";\ninit()'
SEPARATE = """import init, { Game, geometry } from "sternhalma/sternhalma.js";
import address from "sternhalma/sternhalma_bg.wasm";
init(address)"""


@pytest.mark.parametrize(
    ("start", "options"),
    [
        (PLAIN, []),
        (PLAIN, ["--format=esm", "--minify"]),
        (SEPARATE, ["--format=esm", "--loader:.wasm=file"]),
    ],
    ids=["defaults", "module", "separate file"],
)
def test_it_builds_and_runs(visitor, tmp_path, start, options):
    shutil.copytree(built_site(), tmp_path / "node_modules" / "sternhalma")
    (tmp_path / "app.js").write_text(APP % start)
    run("esbuild", "app.js", "--bundle", "--outdir=site", *options, cwd=tmp_path)
    markup = """<link rel="icon" href="data:,"><sternhalma-board></sternhalma-board>
        <script type="module" src="app.js"></script>"""
    (tmp_path / "site" / "index.html").write_text(markup)
    with file_server(tmp_path / "site") as url:
        page = visitor(url).page
        page.goto(url)
        expect(page).to_have_title("perft 4760")
        expect(page.locator("[data-hole=e8]")).to_be_visible()
