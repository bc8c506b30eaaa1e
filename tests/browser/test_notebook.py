"""The widget in a real JupyterLab, with a real kernel."""

import secrets
import signal
from pathlib import Path

import nbformat
from playwright.sync_api import expect

from browser.player import after
from support.server import Server

CELLS = [
    """import sternhalma as sh
game = sh.Game()
board = sh.widget.Board(game, computers={"blue": 1}, seed=1)
board.color_moves(lambda position: {position.legal_moves()[0]: 1})
board""",
    """print("Python has", game.history[0], "of", len(game.history))
while game.history:
    game.undo()""",
    """board.close()
faults = [OSError("<b>no weights")]
def fails_once(batch):
    if faults:
        raise faults.pop()
    return batch.sample()
small = sh.Game(rules="diamond25", max_plies=3)
sh.widget.Board(small, {"red": "greedy", "blue": fails_once})""",
]


def test_a_game_is_played_in_jupyterlab(visitor, tmp_path):
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python"}}
    cells = list(map(nbformat.v4.new_code_cell, CELLS))
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), tmp_path / "play.ipynb")
    token = secrets.token_hex()
    with Server(tmp_path / "none", token, script=Path(__file__).with_name("lab.py")) as lab:
        player = visitor(f"{lab.url}/", viewport={"width": 1000, "height": 1100})
        page, keys = player.page, player.page.keyboard
        status = page.locator(".sternhalma-widget [role=status]")

        def run(source):
            page.locator(".jp-Cell .cm-line", has_text=source).click()
            keys.press("Control+Enter")

        page.goto(f"{lab.url}/lab/tree/play.ipynb?token={token}")
        expect(page.get_by_text("| Idle")).to_be_visible()
        run("import sternhalma")
        expect(page.locator(".move-value")).to_have_count(1)
        player.play("c2-e8")
        expect(page.locator(".trail .route.blue")).to_be_attached()
        expect(status).to_have_text("Red to move")

        player.press("Previous move")
        expect(status).to_have_text("Ply 1 of 2: red played c2-e8")
        player.expect_position(after("c2-e8"))
        player.press("Next move")

        # JupyterLab has shortcuts of its own on these keys.
        player.hole("c1", ".movable").focus()
        for key in "Enter", "ArrowUp", "Enter":
            keys.press(key)
        expect(page.get_by_label("Place in the game")).to_have_value("4")

        run("while game.history")
        expect(page.locator(".jp-OutputArea", has_text="Python has c2-e8 of 4")).to_be_visible()
        player.expect_position(after())

        run("board.close()")
        player.press("Play")
        expect(page.locator(".sternhalma-widget [role=alert]")).to_contain_text("<b>no weights")
        player.press("Play")
        expect(status).to_have_text("Game over (truncated)")
        page.close()
        lab.stop(signal.SIGTERM)
