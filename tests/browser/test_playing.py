"""Games in one browser, against the computer or on one device."""

from pathlib import Path

from playwright.sync_api import expect

import sternhalma as sh
from browser.player import LADDER, RED_WINS_NEXT, after
from support.server import Server

OPENING = ["c2-e8", "o3-m9", "c1-e7", "q1-o3-m7"]


def test_the_form_sets_seats_levels_and_house_rules(player):
    player.set_up("Computer", players=6, level=5)
    player.page.get_by_text("Seats", exact=True).click()
    for level, color in enumerate(["Yellow", "Green", "Blue", "Purple"], 1):
        player.page.get_by_label(color, exact=True).select_option(f"Computer, level {level}")
    player.page.locator("summary", has_text="House rules").click()
    for box in player.page.locator("[name=rule]").all():
        box.check()
    player.start()

    game = player.stored_game()
    assert [seat["level"] for seat in game["seats"].values()] == [None, 1, 2, 3, 4, 5]
    assert len(game["rules"]) == 5
    expect(player.page.locator("#house-rules")).to_contain_text("Long jumps")


def test_a_bad_start_position_is_explained_as_text(player):
    player.set_up("One device", fen=sh.Position.start().fen() + " <b>bold</b>")
    player.press("Start game")
    expect(player.page.locator("#setup-error")).to_contain_text("<b>bold</b>")


def test_a_picked_marble_shows_its_destinations_and_the_route(player):
    player.start("One device", fen=LADDER.fen())
    player.hole("i2", ".movable").click()
    assert player.holes(".destination") == set(map(sh.board.name, LADDER.destinations("i2")))

    player.hole("i8").hover()
    expect(player.page.locator(".preview .route")).to_have_attribute("data-path", "i2-i4-i6-i8")

    player.hole("a1").click()
    assert player.holes(".destination") == set()
    assert player.stored_game()["history"] == []


def test_a_marble_is_dragged_to_its_destination(visitor):
    player = visitor(reduced_motion="no-preference")
    player.start("Online", fen=LADDER.fen())
    player.hole("i2", ".movable").hover()
    player.page.mouse.down()
    player.page.mouse.move(*player.centre("i8"), steps=3)
    player.page.mouse.up()
    player.settle(1)

    player.expect_position(LADDER.play("i2-i8"))
    expect(player.page.locator(".trail .route")).to_have_attribute("data-path", "i2-i4-i6-i8")


def test_the_board_turns_to_each_player_until_that_is_switched_off(player):
    player.start("One device")
    player.play("c2-e8")
    player.settle(1)
    assert player.lowest_hole() == "q1"

    player.page.get_by_label("Turn the board for each player").uncheck()
    player.play("o3-m9")
    player.settle(2)
    assert player.lowest_hole() == "q1"
    player.press("Rotate")
    assert player.lowest_hole() == "m13"


def test_review_shows_earlier_positions_and_changes_nothing(player):
    player.start("One device")
    for move in OPENING:
        player.play(move)
    player.settle(4)

    player.press("Red moved c2 to e8")
    player.expect_position(after(*OPENING[:1]))
    assert player.holes(".movable") == set()
    player.page.keyboard.press("ArrowRight")
    expect(player.headline).to_have_text("Move 2/4")
    player.expect_position(after(*OPENING[:2]))
    player.press("First position")
    player.expect_position(after())
    player.press("Resume")
    player.expect_position(after(*OPENING))
    assert player.stored_game()["version"] == 4

    player.press("Previous move")
    player.press("Undo")
    player.settle(3)
    player.play("n1-m5")
    player.expect_position(after(*OPENING[:3], "n1-m5"))
    expect(player.moves.last).to_have_text("n1–m5")


def test_a_hint_can_be_played_and_undone_with_the_reply(player):
    player.start("Computer", level=1)
    expect(player.button("Undo")).to_be_disabled()
    player.press("Hint")
    route = player.page.locator(".preview .route").get_attribute("data-path")
    player.hole(route.split("-")[-1], ".destination").click()
    player.settle(2)
    assert "-".join(player.stored_game()["history"][0]["path"]) == route

    player.press("Undo")
    player.settle(0)
    player.expect_position(after())


def test_a_typed_move_is_played_or_explained(player):
    player.start("One device")
    field = player.page.get_by_label("Type a move")
    field.fill("i5-i6")
    field.press("Enter")
    expect(player.page.locator("#toast")).to_contain_text("i5")
    expect(field).to_have_value("i5-i6")
    field.fill("C2 - E8")
    field.press("Enter")
    player.expect_position(after("c2-e8"))
    expect(field).to_have_value("")


def test_a_player_with_no_move_passes(player):
    walled_in = {"red": ["a1"], "blue": ["b1", "b2", "c1", "c3", "i5"]}
    player.start("One device", fen=sh.Position.from_pieces(walled_in, turn="red").fen())
    player.press("Pass")
    expect(player.headline).to_have_text("Blue to move")
    expect(player.moves).to_have_text(["pass"])


def test_the_result_makes_way_for_the_board_and_for_undo(player):
    result = player.page.get_by_role("region", name="Red wins")
    player.start("One device", fen=RED_WINS_NEXT.fen())
    player.play("m5-n1")
    expect(result).to_contain_text("in 1 move.")
    expect(player.seat("red").get_by_role("img", name="1 of 1 in the target")).to_be_visible()
    player.press("Undo")
    expect(result).to_be_hidden()
    player.play("m5-n1")
    player.press("See the board")
    expect(result).to_be_hidden()
    expect(player.headline).to_have_text("Red wins")


def test_the_board_works_under_a_prefix_and_reports_a_ply_limit(visitor, tmp_path):
    with Server(tmp_path / "games.db", script=Path(__file__).with_name("mounted.py")) as site:
        player = visitor(f"{site.url}/play/")
        player.start("One device")
        for move in OPENING[:2]:
            player.play(move)
        result = player.page.get_by_role("region", name="Game stopped")
        expect(result).to_contain_text("limit of 2 moves")
        expect(player.page.locator("#offline")).to_be_hidden()
