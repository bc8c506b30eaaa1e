"""The examples in the manual of the WebAssembly package."""

import re
import shutil

from playwright.sync_api import expect

import sternhalma as sh
from support.web import ROOT, built_site, file_server, node


def example(language):
    manual = (ROOT / "docs" / "web.md").read_text("utf-8")
    return re.search(rf"^```{language}\n(.*?)^```", manual, re.M | re.S)[1]


def test_the_page_plays_against_the_engine(visitor, tmp_path):
    site = shutil.copytree(built_site(), tmp_path / "site")
    (site / "play.html").write_text(example("html"))
    game = sh.Game()
    with file_server(site) as url:
        page = visitor(url).page
        page.goto(f"{url}play.html")
        board = page.locator("sternhalma-board")
        for move in ("c2-e8", "d1-e5"):
            expect(board.locator("[aria-busy=false]")).to_be_visible()
            for hole in move.split("-"):
                board.locator(f"[data-hole={hole}]").click()
            game.play(move)
            game.play(board.evaluate("({ view }) => view.history.at(-1).path"))
            assert board.evaluate("({ view }) => view.fen") == game.position.fen()


def test_the_script_gives_what_its_comments_say():
    script = example("js").partition("await init();")[2]
    checked = re.sub(r"(.*); // (.*)", r"pairs.push([\1, \2]);", script)
    found, promised = zip(*node(f"const pairs = []; {checked} return pairs;"), strict=True)
    assert found == promised
