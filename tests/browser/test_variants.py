"""Other boards and camps, and playing on for places."""

import pytest
from playwright.sync_api import expect

import sternhalma as sh
from browser.player import PHONE
from support.rooms import THREE_FOR_PLACES


def names(holes):
    return set(map(sh.board.name, holes))


def tinted(player, color):
    """The holes that lie under the colour's tint."""
    return set(
        player.page.evaluate(
            """color => [...board.shadowRoot.querySelectorAll("[data-hole]")].filter(spot => {
                const { e: x, f: y } = spot.parentNode.transform.baseVal[0].matrix;
                return [...board.shadowRoot.querySelectorAll(`.corner.${color}`)].some(
                    camp => camp.isPointInFill({ x, y }) || camp.isPointInStroke({ x, y }));
            }).map(spot => spot.dataset.hole)""",
            color,
        )
    )


def test_a_game_on_a_small_board_is_played_to_the_end(player):
    player.set_up("Computer", level=1, board="diamond25")
    player.page.locator("summary", has_text="House rules").click()
    player.page.get_by_label("Full target wins").check()
    player.start()
    position = sh.Position.start(rules="anti_block,diamond25")
    while position.winner is None:
        player.expect_position(position)
        move = sh.Engine().search(position, depth=5).move
        plies = player.moves.count()
        player.play(str(move))
        player.settle(plies + (1 if position.play(move).winner else 2))
        position = sh.Position.from_fen(player.stored_game()["fen"])
    title = "You win!" if position.winner == "red" else "Blue wins"
    expect(player.page.get_by_role("region", name=title)).to_be_visible()
    assert player.holes(".movable") == set()
    assert player.record().position == position

    player.press("Play again")
    expect(player.seat("blue")).to_contain_text("You")
    expect(player.seat("red")).to_contain_text("Computer, level 1")
    player.settle(1)
    player.page.reload()
    expect(player.page.locator("#variant-name")).to_have_text("Diamond, 25 holes")
    assert len(player.holes("")) == 25
    player.page.get_by_role("link", name="New game").click()
    expect(player.page.locator("[data-hole]")).to_have_count(121)


@pytest.mark.parametrize(
    ("players", "board", "camp"),
    [(3, "star121", "camp15"), (6, "star37", "camp1"), (2, "diamond49", "camp10")],
)
def test_a_board_fills_the_picture_and_faces_each_seat(player, players, board, camp):
    player.start("One device", players=players, board=board, camp=camp)
    position = sh.Position.start(players, f"{board},{camp}")
    rules = position.rules
    assert player.holes("") == names(sh.board.holes(rules))
    for plies, color in enumerate(position.colors):
        player.settle(plies)
        home, target = names(sh.board.home(color, rules)), names(sh.board.target(color, rules))
        assert tinted(player, color) == (home | target if players == 3 else home)
        assert player.lowest_hole() in home
        move = position.legal_moves()[-1]
        player.play(str(move))
        position = position.play(move)
    player.expect_position(position)

    frame = player.page.locator("#board").bounding_box()
    heights = []
    for _ in range(3):
        player.press("Rotate")
        ys = player.page.locator("[data-hole]").evaluate_all(
            "spots => spots.flatMap(spot => { const box = spot.getBoundingClientRect();"
            " return [box.top, box.bottom]; })"
        )
        assert frame["y"] < min(ys) < max(ys) < frame["y"] + frame["height"]
        heights.append(max(ys) - min(ys))
    assert max(heights) > 0.8 * frame["height"]


def test_an_impossible_choice_is_explained_at_once_and_starts_nothing(visitor):
    player = visitor(**PHONE)
    error = player.page.locator("#setup-error")
    player.set_up("One device", players=6, board="diamond49")
    expect(error).to_contain_text("red and blue only")
    expect(error).to_be_in_viewport()
    player.choose(board="star37", camp="camp15")
    expect(error).to_contain_text("no camp of 15")
    player.choose(board="star121")
    expect(error).to_contain_text("two or three players")
    with player.page.expect_response("**/v1/position"):
        player.press("Start game")
    expect(player.button("Start game")).to_be_enabled()
    expect(error).to_be_visible()

    player.page.get_by_role("group", name="Players").get_by_label("3").check()
    expect(error).to_be_empty()
    player.page.get_by_label("Play on for places").check()
    player.start()
    assert player.stored_game()["rules"] == ["camp15", "play_on"]


def test_a_fen_brings_its_board(player):
    position = sh.Position.start(3, "camp10,star73")
    player.start("One device", fen=position.fen())
    player.expect_position(position)
    assert len(player.holes("")) == 73


def test_places_are_shown_and_a_placed_player_is_skipped(player):
    badges = player.page.locator("#seats .place")
    player.start("One device", fen=THREE_FOR_PLACES.fen())
    player.play("m5-n1")
    expect(player.seat("red").locator(".place")).to_have_text("1st")
    expect(player.page.locator("#result")).to_be_hidden()
    player.play("h2-h3")
    player.play("i5-i6")
    player.settle(4)
    expect(player.headline).to_have_text("Green to move")
    expect(player.page.locator(".trail .route")).to_have_attribute("data-path", "i5-i6")
    expect(player.page.locator("#announcement")).to_have_text("Purple moved i5 to i6.")
    for move in ("h3-h2", "i6-i5", "h2-h1"):
        player.play(move)

    result = player.page.get_by_role("region", name="Red wins")
    expect(result).to_contain_text("in 1 move.")
    expect(result.get_by_role("listitem")).to_have_text(["1stRed", "2ndGreen", "3rdPurple"])
    expect(badges).to_have_text(["1st", "2nd", "3rd"])
    player.press("Previous move")
    expect(badges).to_have_text(["1st"])
    player.press("First position")
    expect(badges).to_have_count(0)
