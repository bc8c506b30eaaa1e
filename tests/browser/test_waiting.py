"""The waiting room, calling a game off, the signs of one's turn, and the list of games."""

import re

from playwright.sync_api import expect

from browser.player import PHONE, RED_WINS_NEXT

COUNT_NOTES = """window.notes = 0;
const { start } = OscillatorNode.prototype;
OscillatorNode.prototype.start = function (when) { notes += 1; start.call(this, when); };"""


def listed(player):
    player.page.get_by_role("link", name="New game").click()
    expect(player.page.locator("#lobby-title")).to_be_focused()
    return player.page.locator("#recent-games a")


def test_the_invitation_comes_first_and_the_game_can_be_called_off(visitor):
    host, guest = visitor(**PHONE), visitor()
    host.start("Online", players=3)
    room = host.page.get_by_role("region", name="Waiting for 2 more players")
    expect(room).to_be_in_viewport(ratio=1)
    assert room.bounding_box()["y"] < host.headline.bounding_box()["y"]
    expect(host.button("Copy")).to_be_focused()
    guest.join(host, "Green", "<i>Ben")
    expect(host.page.locator("#guests li")).to_have_text(["You", "<i>Ben"])
    expect(guest.page.locator("#top :focus")).to_be_visible()

    guest.press("Call off")
    guest.page.get_by_role("dialog").get_by_role("button", name="Call off").click()
    expect(host.page.get_by_role("region", name="Game called off")).to_contain_text("Nobody wins.")
    expect(host.page.locator("#invite")).to_be_hidden()
    expect(listed(host)).to_contain_text("Against <i>Ben, called off")


def test_a_turn_brings_a_mark_and_a_sound_that_can_be_turned_off(visitor):
    host, guest = visitor(), visitor()
    host.page.add_init_script(COUNT_NOTES)
    host.start("Online")
    assert host.page.evaluate("notes") == 0
    guest.join(host, "Blue")
    expect(host.headline).to_be_focused()
    assert host.page.evaluate("notes") == 2
    host.play("c2-e8")
    expect(host.page).to_have_title("Blue to move · Sternhalma")
    guest.play("o3-m9")
    expect(host.page).to_have_title("● Your move · Sternhalma")
    expect(host.button("Call off")).to_be_hidden()
    assert host.page.evaluate("notes") == 4

    host.page.get_by_label("Sound on your turn").uncheck()
    host.page.reload()
    host.play("c1-e7")
    guest.play("o1-m7")
    host.settle(4)
    assert host.page.evaluate("notes") == 0


def test_the_list_keeps_a_lost_seat_and_learns_a_result_that_came_later(visitor):
    host, guest = visitor(), visitor()
    host.set_up("Online", fen=RED_WINS_NEXT.fen())
    host.page.locator("#setup").get_by_label("Your name").fill("Ada")
    host.start()
    guest.join(host, "Blue")
    guest.change_seat("Blue", "Free the seat for someone else")
    expect(guest.button("Join as Blue")).to_be_visible()
    expect(listed(guest)).to_have_text(re.compile("^Against Ada, seat lost"))
    host.play("m5-n1")
    expect(host.headline).to_have_text("You win!")
    expect(listed(host)).to_contain_text("you won")
    guest.page.reload()
    expect(guest.page.locator("#recent-games a")).to_contain_text("Against Ada, Ada won")
