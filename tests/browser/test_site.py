"""The static site that `make web` writes, in a folder of a plain file server."""

import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

import sternhalma as sh
from browser.player import after

SAMPLE = json.loads((Path(__file__).parents[1] / "data/formats/browser-game-1.json").read_text())
[(KEY, ENTRY)] = SAMPLE.items()
ID = KEY.rpartition(":")[2]


@pytest.fixture
def player(visitor, site_url):
    return visitor(site_url)


def store(player, text):
    player.page.evaluate("([key, text]) => localStorage.setItem(key, text)", [KEY, text])


def test_a_game_against_the_computer_is_played_to_the_win(player):
    player.set_up("Computer", level=1, board="star37")
    player.page.locator("summary", has_text="House rules").click()
    player.page.get_by_label("Full target wins").check()
    player.start()
    game, engine = sh.Game(rules="star37,anti_block"), sh.Engine()
    while not game.is_over:
        player.play(str(game.play(engine.search(game, depth=4).move)))
        if not game.is_over:
            player.settle(len(game.history) + 1)
            game.play(player.moves.last.get_attribute("title").replace("–", "-"))
        if len(game.history) == 4:
            player.page.reload()
        player.expect_position(game.position)

    ending = "You win!" if game.winner == "red" else "Blue wins"
    expect(player.page.get_by_role("region", name=ending)).to_be_visible()
    expect(player.page.get_by_role("button", name="Review")).to_have_count(0)
    record = player.record()
    assert (record.history, record.winner) == (game.history, game.winner)
    assert record.tags["Blue"] == "Sternhalma level 1"

    player.press("Play again")
    expect(player.seat("red")).to_contain_text("Computer, level 1")
    player.settle(1)


def test_hints_undo_and_typed_moves_need_no_server(player):
    player.set_up("Computer", level=5)
    expect(player.page.locator("#seating select")).to_have_count(2)
    player.page.get_by_text("Seats", exact=True).click()
    assert not re.search("online|clock|record", player.page.inner_text("body"), re.I)
    player.start()
    expect(player.page.get_by_role("button", name=re.compile("Share|Options"))).to_have_count(0)
    player.press("Hint")
    player.hole(
        player.page.locator(".preview .route").get_attribute("data-path").split("-")[-1]
    ).click()
    player.settle(2)
    player.press("Undo")
    player.expect_position(after())

    field = player.page.get_by_label("Type a move")
    field.fill("i5-i6")
    field.press("Enter")
    expect(player.page.locator("#toast")).to_contain_text("i5")


def test_the_page_goes_on_while_the_engine_is_busy(player):
    player.start("Computer", level=1)
    player.settle(0)
    # Holds the engine's answers back, for as long as the test likes.
    for worker in player.page.workers:
        worker.evaluate(
            """() => { const { postMessage } = MessagePort.prototype; self.held = [];
            MessagePort.prototype.postMessage = function (answer) {
              const send = () => postMessage.call(this, answer);
              Array.isArray(answer.result) ? held.push(send) : send();
            }; }"""
        )
    player.play("c2-e8")
    expect(player.headline).to_have_text("Blue is thinking…")
    player.press("Undo")
    player.play("c1-e7")
    player.settle(1)
    for worker in player.page.workers:
        worker.evaluate("() => { held.forEach(send => send()); held.push = send => send(); }")
    player.settle(2)
    assert str(player.record().history[0]) == "c1-e7"


def test_places_resignation_and_playing_on(player):
    pieces = {"red": ["m5"], "green": ["i5"], "purple": ["i1"]}
    player.start("One device", fen=sh.Position.from_pieces(pieces, rules="play_on").fen())
    for move in "m5-n1", "i5-i4", "i1-i2":
        player.play(move)
    player.settle(4)
    player.press("Undo")
    player.settle(2)
    player.resign()
    expect(player.seat("purple")).to_contain_text("level 3, after a resignation")
    player.settle(4)
    player.resign()
    expect(player.page.locator("#result-places li")).to_have_count(3)
    assert player.record().places[0] == "red"

    player.press("Red moved m5 to n1")
    player.page.get_by_role("link", name="Play on from here").click()
    expect(player.page.locator("#continued")).to_have_text("Playing on after 1 move.")
    player.start()
    player.settle(1)


def test_the_game_ends_when_its_last_person_resigns(player):
    player.start("Computer", players=3, level=1)
    player.press("Resign")
    expect(player.page.get_by_role("dialog")).to_contain_text("The game ends, and nobody wins.")
    player.page.get_by_role("dialog").get_by_role("button", name="Resign").click()
    result = player.page.get_by_role("region", name="Game called off")
    expect(result).to_contain_text("The last player has left")
    record = player.record()
    assert (record.history, record.termination) == (sh.Game().history, None)


def test_a_stored_game_of_version_1_goes_on_in_two_tabs(player):
    player.page.goto(player.url)
    store(player, json.dumps(ENTRY))
    player.page.goto(f"{player.url}index.html")
    player.page.get_by_role("link", name="Against the computer, 4 moves").click()
    player.expect_position(after(*ENTRY["game"]["moves"]))
    expect(player.seat("blue")).to_contain_text("Computer, level 2")
    other = player.page.context.new_page()
    other.goto(player.page.url)
    expect(other.locator("#headline")).to_have_text("Your move")
    player.resign()
    expect(other.locator("#headline")).to_have_text("Blue wins")
    assert player.record().termination == "resignation"


def test_damaged_storage_is_explained_and_left_alone(player):
    def changed(**fields):
        return json.dumps(ENTRY | {"game": ENTRY["game"] | fields})

    player.page.goto(player.url)
    for text, cause in [
        ('{"game": {', "no such game"),
        (changed(version=3), "newer version"),
        (changed(version=2, at_limit="score"), "wrong kind"),
        ("7", "no such game"),
        (changed(computers={"blue": 9}), "wrong kind"),
        (changed(moves=["c2-e8", "c2-e8"]), "damaged: c2-e8"),
        (json.dumps({"game": 1, "seen": {"toString": 1}, "colors": "red"}), "wrong kind"),
        (changed(start="<b>"), "damaged"),
    ]:
        store(player, text)
        player.page.evaluate("id => { toast.textContent = ''; location.hash = `game=${id}` }", ID)
        expect(player.page.locator("#toast")).to_contain_text(cause)
        expect(player.button("Start game")).to_be_visible()
        assert player.page.evaluate("key => localStorage.getItem(key)", KEY) == text

    player.page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error() } }")
    player.start()
    player.play("c2-e8")
    expect(player.page.locator("#toast")).to_contain_text("cannot store the game")
    player.settle(2)


def test_a_missing_engine_is_reported_and_tried_again(player):
    player.page.context.route("**/*.wasm", lambda route: route.abort())
    player.page.goto(player.url)
    expect(player.page.locator("#toast")).to_contain_text("The engine cannot be loaded")
    player.page.context.unroute("**/*.wasm")
    player.start()
    player.play("c2-e8")
    player.settle(2)


def test_a_record_bears_the_day_on_which_the_game_began(player):
    player.page.clock.set_fixed_time("2026-03-02T12:00:00Z")
    player.start("Computer", level=1)
    player.settle(0)
    player.page.clock.set_fixed_time("2026-03-06T12:00:00Z")
    assert player.record().tags["Date"] == "2026.03.02"
