"""Loading a record, the engine's review of it, and playing on from one of its positions."""

from playwright.sync_api import expect

import sternhalma as sh
from browser.player import after

MOVES = ["d4-e8", "n4-m8", "e8-d4", "n1-m6"]


def record(*, resigned):
    game = sh.Game()
    for move in MOVES:
        game.play(move)
    if resigned:
        game.concede("red")
    return sh.records.dumps(game).encode()


def test_a_review_marks_the_blunder_and_shows_a_better_move(visitor):
    player = visitor(viewport={"width": 390, "height": 664})
    page = player.page
    page.goto(player.url)
    player.load(record(resigned=True))
    expect(page.get_by_role("region", name="Blue wins")).to_contain_text("Red resigned.")
    player.press("Review the game")
    expect(page.locator("#moves .mistake")).to_have_text(["e8–d4"])
    expect(page.locator("#graph .mistake")).to_have_count(1)
    heights = page.locator("#graph .lead").evaluate("line => [...line.points].map(({y}) => y)")
    assert heights[2] - heights[1] > 0.1

    page.get_by_role("button", name="Move 3: Red moved e8 to d4, losing").click()
    player.expect_position(after(*MOVES[:3]))
    better = page.locator(".better .route").get_attribute("data-path")
    assert after(*MOVES[:2]).is_legal(better)
    origin, *_, end = better.split("-")
    expect(page.locator("#verdict")).to_contain_text(f"{origin}–{end} was better. Red is")
    for part in "#board", "#graph", "#verdict":
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)

    page.get_by_role("slider", name="Place in the game").press("Home")
    player.expect_position(after())
    expect(page.locator(".better .route")).to_have_count(0)
    page.keyboard.press("ArrowRight")
    expect(player.headline).to_have_text("Move 1/4")
    player.press("Review")
    expect(page.locator("#moves .mistake")).to_have_count(0)


def test_a_rivals_mistake_is_not_denied(player):
    player.amend_creation(moves=MOVES[:3])
    player.set_up("Online")
    player.page.get_by_text("Seats", exact=True).click()
    player.page.get_by_label("Red", exact=True).select_option("online")
    player.page.get_by_label("Blue", exact=True).select_option("here")
    player.start()
    player.resign()
    player.press("Review the game")
    expect(player.page.locator("#moves .mistake")).to_have_text(["e8–d4"])
    expect(player.page.locator("#mistakes-title")).to_contain_text("None of your moves lost")


def test_a_loaded_game_goes_on_or_branches_against_the_computer(player):
    player.page.goto(player.url)
    player.load(record(resigned=False).decode().encode("utf-16"))
    player.play("c2-e6")
    player.settle(5)
    loaded = player.game_id

    player.press("Blue moved n4 to m8")
    player.page.get_by_role("link", name="Play on from here").click()
    expect(player.page.locator("#continued")).to_have_text("Playing on after 2 moves.")
    player.expect_position(after(*MOVES[:2]))
    player.start()
    player.play("d1-e5")
    player.settle(4)
    expect(player.seat("blue")).to_contain_text("Computer")
    assert player.game_id != loaded


def test_a_bad_record_is_explained_as_text(player):
    error = player.page.locator("#setup-error")
    player.page.goto(player.url)
    player.load(b"1. c2-e8 <b>bold</b> *")
    expect(error).to_contain_text("<b>bold</b>")
    player.load(b" " * 1_000_001)
    expect(error).to_contain_text("over 1 MB")
