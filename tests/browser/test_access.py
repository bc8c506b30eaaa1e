"""Touch, keyboard, small screens, and telling colours apart."""

import pytest
from playwright.sync_api import expect

import sternhalma as sh
from browser.player import PHONE, after


def test_a_finger_plays_by_taps_even_off_centre(visitor):
    player = visitor(**PHONE)
    player.start("One device")
    player.hole("c2", ".movable").tap()
    x, y = player.centre("e8")
    # Outside the destination's ring, but nearer to it than to anything else in play.
    player.page.touchscreen.tap(x, y - 15)
    player.expect_position(after("c2-e8"))


def test_a_finger_drags_without_scrolling_the_page(visitor):
    player = visitor(**PHONE | {"viewport": {"width": 390, "height": 600}})
    player.start("One device")
    player.settle(0)
    screen = player.page.context.new_cdp_session(player.page)

    def touch(kind, *holes):
        points = [dict(zip("xy", player.centre(hole), strict=True)) for hole in holes]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    touch("touchStart", "c2")
    touch("touchMove", "d3")
    touch("touchMove", "e8")
    expect(player.page.locator(".preview .route")).to_have_attribute("data-path", "c2-e8")
    touch("touchEnd")
    player.expect_position(after("c2-e8"))
    assert player.page.evaluate("scrollY") == 0


def test_the_keyboard_alone_starts_a_game_and_reaches_every_move(player):
    page, keys = player.page, player.page.keyboard

    def focused():
        return page.evaluate(
            "board.shadowRoot.activeElement?.dataset.hole ?? document.activeElement.id"
        )

    def press_until(key, goal):
        for _ in range(20):
            if focused() == goal:
                return
            keys.press(key)
        pytest.fail(f"{key} never reached {goal}")

    def tour(key, steps):
        return {keys.press(key) or focused() for _ in range(steps)}

    page.goto(player.url)
    expect(player.button("Start game")).to_be_visible()
    press_until("Tab", "start")
    keys.press("Enter")
    player.settle(0)
    assert focused() == "headline"
    assert tour("Tab", 1) == {"c1"}
    origins = {sh.board.name(move.origin) for move in after().legal_moves()}
    assert tour("ArrowRight", len(origins)) == origins

    press_until("ArrowLeft", "c2")
    keys.press("Enter")
    assert tour("ArrowLeft", 2) == {"e6", "e8"}
    keys.press("Escape")
    assert (focused(), player.holes(".destination")) == ("c2", set())

    keys.press("Space")
    keys.press("ArrowUp")
    press_until("ArrowRight", "e8")
    keys.press("Enter")
    player.settle(2)
    assert player.stored_game()["history"][0]["move"] == "c2-e8"
    assert focused() == "e8"


def test_a_screen_reader_hears_the_board_and_can_play(player):
    player.start("One device")
    expect(player.page.get_by_role("img", name="q1, blue")).to_be_attached()
    player.button("c2, red").dispatch_event("click")
    player.button("e8, empty, move here by c2 e8").dispatch_event("click")
    expect(player.page.get_by_role("status")).to_contain_text("Red moved c2 to e8.")


def test_each_colour_has_a_shape_of_its_own(player):
    player.start("One device", players=6)
    marks = player.page.locator(".piece").evaluate_all(
        """pieces => pieces.map(piece => {
          const { href } = piece.querySelector("use + use");
          const mark = board.shadowRoot.querySelector(href.baseVal);
          return [piece.dataset.color, mark.getAttribute("d")];
        })"""
    )
    assert len(set(map(tuple, marks))) == len({shape for _, shape in marks}) == 6


def test_the_start_button_and_the_whole_board_fit_every_screen(player):
    player.set_up("Online", players=6)
    for width, height in (320, 568), (390, 664), (844, 390), (1280, 600):
        player.page.set_viewport_size({"width": width, "height": height})
        player.page.evaluate("scrollTo(0, 0)")
        expect(player.button("Start game")).to_be_in_viewport(ratio=1)
        assert player.page.locator("#setup").evaluate(
            "form => form.scrollWidth <= form.offsetWidth"
        )

    player.start()
    for width, height in (1440, 900), (768, 1024), (844, 390), (390, 844), (320, 568):
        player.page.set_viewport_size({"width": width, "height": height})
        box = player.page.locator(".slab").bounding_box()
        assert 0 <= box["x"] <= width - box["width"]
        assert 0 <= box["y"] <= height - box["height"]
        assert box["width"] > 0.65 * min(width, height)
        assert player.page.evaluate("document.documentElement.scrollWidth") <= width

    # A wide font must not widen the narrowest page.
    player.page.evaluate("document.querySelector('header').style.letterSpacing = '2px'")
    assert player.page.evaluate("document.documentElement.scrollWidth") == 320


def test_coordinates_name_the_holes_of_the_board_on_show(player):
    labels = player.page.locator(".coordinates text")
    player.start("One device", board="star37")
    expect(labels).to_have_count(0)
    player.page.get_by_label("Show coordinates").check()
    player.page.reload()
    expect(labels).to_have_text(list(map(sh.board.name, sh.board.holes("star37"))))


def test_the_board_stays_put_under_a_long_status(visitor):
    player = visitor(viewport={"width": 320, "height": 568})
    ladder = {"red": ["m1"], "blue": ["m2", "m4", "m6", "m8", "m10", "m12"]}
    player.start("Online", fen=sh.Position.from_pieces(ladder, turn="red").fen())
    card = player.page.locator("#status")
    height = card.bounding_box()["height"]
    player.press("Take seat: Blue")
    player.play("m1-m13")
    player.play("m2-m1")
    player.settle(2)
    player.press("Previous move")
    expect(card).to_contain_text("m11–m13")
    assert card.bounding_box()["height"] == height
