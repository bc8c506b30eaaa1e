"""Leavers, clocks, resignations, rematches, and seats that change hands."""

import re

from playwright.sync_api import expect

import sternhalma as sh
from browser.player import after

RED_WINS_NEXT = sh.Position.from_pieces({"red": ["m5"], "blue": ["i5"]}, turn="red")
MARKUP = "<img src=x onerror=alert(1)>"


def test_a_leaver_is_shown_as_away_and_a_computer_takes_over(visitor):
    host, guest = visitor(), visitor()
    asked = host.amend_creation(patience=1)
    host.start("Online")
    assert asked[0]["patience"] == 120
    guest.join(host, "Blue", MARKUP)
    expect(host.seat("blue")).to_contain_text(f"{MARKUP}Online")
    host.change_seat("Blue", "Give to a computer")
    expect(host.page.locator("#toast")).to_be_visible()
    assert host.stored_game()["seats"]["blue"]["kind"] == "human"

    link = guest.page.url
    guest.page.goto("about:blank")
    expect(host.seat("blue")).to_contain_text("Away")
    host.play("c2-e8")
    host.press("Replace")
    host.settle(2)
    expect(host.seat("blue")).to_contain_text("Computer, level 3")
    expect(host.button("Undo")).to_be_disabled()
    guest.page.goto(link)
    expect(guest.page.locator("#advice")).to_have_text("You are watching.")


def test_only_the_movers_clock_ticks_whatever_the_devices_date(player):
    player.page.add_init_script("Date.now = () => 4e12")
    player.set_up("One device")
    player.page.locator("summary", has_text="Clock and hints").click()
    player.page.get_by_label("Clock", exact=True).select_option("3 min + 2 s a move")
    player.start()
    assert player.stored_game()["clock"] == {"initial": 180, "increment": 2}
    player.play("c2-e8")
    expect(player.page.get_by_role("timer")).to_have_text(["3:00", re.compile(r"^2:\d\d$")])


def test_a_fallen_flag_ends_the_game_on_both_pages(visitor):
    host, guest = visitor(), visitor()
    host.amend_creation(clock={"initial": 1})
    host.start("Online")
    guest.join(host, "Blue", "Ben")
    clock = guest.page.get_by_role("timer", name="Blue's clock")
    expect(clock).to_have_text("0:01")

    host.play("c2-e8")
    expect(host.page.get_by_role("region", name="You win!")).to_contain_text(
        "Ben (Blue) ran out of time."
    )
    expect(guest.page.get_by_role("region", name="Red wins")).to_contain_text("You ran out")
    expect(clock).to_have_text("0:00")
    assert guest.holes(".movable") == set()


def test_a_rematch_takes_both_along_with_the_seats_swapped(visitor):
    host, guest = visitor(), visitor()
    host.start("Online", fen=RED_WINS_NEXT.fen())
    guest.join(host, "Blue", "Ben")
    first = host.game_id
    host.play("m5-n1")
    guest.press("Play again")
    expect(guest.seat("red")).to_contain_text("BenYou")
    expect(host.seat("blue")).to_contain_text("You")
    assert host.game_id == guest.game_id != first
    second = host.game_id

    # Someone who is looking through the game is told, and comes when ready.
    guest.play("m5-n1")
    host.press("See the board")
    host.press("Review")
    expect(host.page.locator("#review")).to_be_visible()
    guest.press("Play again")
    expect(host.page.locator("#advice")).to_have_text("The rematch is ready.")
    assert host.game_id == second
    host.press("Play again")
    expect(host.seat("red")).to_contain_text("You")
    expect(guest.seat("blue")).to_contain_text("You")
    assert host.game_id == guest.game_id != second


def test_resigning_asks_first_and_the_other_wins(visitor):
    host, guest = visitor(), visitor()
    host.start("Online")
    guest.join(host, "Blue")
    expect(host.button("Hint")).to_be_hidden()
    guest.press("Resign")
    guest.page.keyboard.press("Enter")
    expect(guest.button("Resign")).to_be_focused()
    assert guest.stored_game()["termination"] is None
    guest.resign()
    expect(host.page.get_by_role("region", name="You win!")).to_contain_text("Blue resigned.")
    expect(guest.button("Resign")).to_be_hidden()


def test_among_three_the_others_play_on_after_a_resignation(player):
    player.start("One device", players=3)
    player.resign()
    player.settle(1)
    expect(player.seat("red")).to_contain_text("Computer, level 3")
    expect(player.headline).to_have_text("Green to move")


def test_a_seat_is_freed_taken_and_given_to_a_computer(visitor):
    host, guest = visitor(), visitor()
    host.set_up("Online")
    host.page.locator("summary", has_text="Clock and hints").click()
    host.page.get_by_label("Allow hints").check()
    host.start()
    expect(host.button("Hint")).to_be_visible()
    guest.join(host, "Blue", "Ben")
    guest.change_seat("Blue", "Free the seat for someone else")
    expect(guest.button("Join as Blue")).to_be_visible()
    expect(host.seat("blue")).to_have_text(re.compile("^BlueFree seat"))
    guest.press("Join as Blue")
    expect(host.seat("blue")).to_contain_text("BenOnline")

    guest.press("Options for Blue's seat")
    guest.page.get_by_label("The computer's level").select_option("Level 1")
    guest.press("Give to a computer")
    expect(host.seat("blue")).to_contain_text("Computer, level 1")
    expect(guest.page.locator("#advice")).to_have_text("You are watching.")


def test_a_link_brings_a_seat_to_another_device_and_leaves_no_trace(visitor):
    host, phone, rival = visitor(), visitor(), visitor()
    host.start("Online")
    rival.join(host, "Blue")
    host.change_seat("Red", "Move to another device")
    link = host.page.get_by_label("Open this link").input_value()
    token = link.rpartition("=")[2]
    urls = []
    phone.page.on("request", lambda request: urls.append(request.url))
    phone.page.on("websocket", lambda socket: urls.append(socket.url))
    phone.page.goto(link)
    phone.play("c2-e8")
    rival.expect_position(after("c2-e8"))
    visits = phone.page.evaluate("navigation.entries().map(entry => entry.url)")
    assert visits == [host.page.url]
    assert len(token) > 20
    assert token not in " ".join(urls)

    rival.page.goto(link)
    expect(rival.page.locator("#toast")).to_contain_text("has a seat in this game already")
    rival.play("o3-m9")
    phone.expect_position(after("c2-e8", "o3-m9"))

    # What one device gives up, the other loses too, and the link is then worth nothing.
    phone.change_seat("Red", "Free the seat for someone else")
    expect(host.page.locator("#join")).to_be_visible()
    rival.page.evaluate("localStorage.clear()")
    rival.page.goto(link)
    expect(rival.page.locator("#toast")).to_contain_text("no longer holds a seat")
