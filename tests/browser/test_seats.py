"""Leavers, clocks, resignations, rematches, and seats that change hands."""

import re

import pytest
from playwright.sync_api import expect

from browser.player import RED_WINS_NEXT, after
from sternhalma.server import Settings, create_app
from support.server import Embedded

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
    guest.press("Take back")
    expect(host.seat("blue")).to_contain_text(f"{MARKUP}Online")


def test_the_mover_sees_patience_run_out_and_finds_the_game_again(visitor):
    host, guest = visitor(), visitor()
    host.amend_creation(patience=50)
    host.start("Online")
    guest.join(host, "Blue")
    warning = re.compile(r"^Move in 0:\d\d to keep your seat")
    expect(host.page.locator("#patience")).to_have_text(warning)
    expect(guest.page.locator("#patience")).to_be_hidden()

    host.amend_creation(patience=0.5)
    host.start("Online")
    guest.join(host, "Blue")
    expect(host.page.locator("#patience")).to_contain_text("Move now")
    guest.press("Replace")
    expect(host.headline).to_have_text("Still there?")
    host.page.get_by_role("link", name="New game").click()
    host.page.locator("#recent-games a").first.click()
    host.press("Take back: Red")
    expect(host.seat("red")).to_contain_text("You")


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
    # Being taken along is not asking, so it starts no clock.
    assert [seat["invited"] for seat in host.stored_game()["seats"].values()] == [False, True]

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
    guest.press("Options for Blue's seat")
    expect(guest.button("Move to another device")).to_be_visible()
    expect(guest.button("Give to a computer")).to_be_hidden()
    guest.press("Close")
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


def token_of(player):
    entries = player.page.evaluate("Object.values(localStorage).map(JSON.parse)")
    return next(entry["token"] for entry in entries if "token" in entry)


def seat_link(player):
    player.change_seat("Red", "Move to another device")
    field = player.page.get_by_label("Open this link")
    expect(field).to_be_visible()
    link = field.input_value()
    player.press("Close")
    return link


def test_a_link_brings_a_seat_to_another_device_once_and_holds_no_token(visitor):
    host, phone, rival = visitor(), visitor(), visitor()
    host.start("Online")
    rival.join(host, "Blue")
    urls = [link := seat_link(host)]
    rival.page.goto(link)
    expect(rival.page.locator("#toast")).to_contain_text("has a seat in this game already")

    phone.page.on("request", lambda request: urls.append(request.url))
    phone.page.on("websocket", lambda socket: urls.append(socket.url))
    phone.page.goto(link)
    phone.play("c2-e8")
    rival.play("o3-m9")
    phone.expect_position(after("c2-e8", "o3-m9"))
    visits = phone.page.evaluate("navigation.entries().map(entry => entry.url)")
    assert visits == [host.page.url]
    assert token_of(host) not in " ".join(urls)

    rival.page.evaluate("localStorage.clear()")
    rival.page.goto(link)
    expect(rival.page.locator("#toast")).to_contain_text("used up or too old")
    rival.page.goto(f"{host.page.url}&seat={token_of(host)}")
    expect(rival.page.locator("#toast")).to_contain_text("no longer works")
    expect(rival.page.locator("#advice")).to_have_text("You are watching.")
    assert rival.page.url == host.page.url

    # What one device gives up, the other loses too.
    phone.change_seat("Red", "Free the seat for someone else")
    expect(host.page.locator("#join")).to_be_visible()


def test_signing_out_other_devices_keeps_the_seat_even_if_the_answer_is_lost(visitor):
    host, phone = visitor(), visitor()
    host.start("Computer", level=1)
    phone.page.goto(seat_link(host))
    expect(phone.headline).to_have_text("Your move")
    host.page.route("**/token", lambda route: (route.fetch(), route.abort()), times=1)
    host.change_seat("Red", "Sign out other devices")
    expect(phone.page.locator("#advice")).to_have_text("You are watching.")
    host.press("Close")
    host.play("c2-e8")
    phone.settle(2)
    assert token_of(host) != token_of(phone)


@pytest.mark.parametrize("stays_offline", [False, True])
def test_a_claim_whose_answer_is_lost_keeps_its_seat(visitor, stays_offline):
    host, guest = visitor(), visitor()
    host.start("Online")
    guest.page.goto(host.page.locator("#link").input_value())
    guest.page.route("**/seats/blue", lambda route: (route.fetch(), route.abort()), times=1)
    if stays_offline:
        guest.page.route("**/seats", lambda route: route.abort())
    guest.press("Take seat: Blue")
    if stays_offline:
        expect(guest.page.locator("#toast")).to_contain_text("cannot be reached")
        guest.page.unroute("**/seats")
        guest.page.reload()
    expect(guest.seat("blue")).to_contain_text("You")
    host.play("c2-e8")
    guest.settle(1)
    guest.play("o3-m9")
    host.settle(2)


def test_the_page_says_that_a_login_is_needed_and_goes_on_after_one(visitor):
    settings = Settings(db=":memory:", authorize=lambda access: access.request.cookies.get("user"))
    with Embedded(create_app(settings)) as site:
        player = visitor(f"{site.url}/")
        player.set_up("One device")
        player.press("Start game")
        expect(player.page.locator("#setup-error")).to_contain_text("Login needed")
        browser, login = player.page.context, {"name": "user", "value": "Ada", "url": site.url}
        browser.add_cookies([login])
        player.start()
        browser.clear_cookies()
        player.play("c2-e8")
        expect(player.page.locator("#toast")).to_contain_text("Login needed")
        player.page.reload()
        expect(player.page.locator("#refusal")).to_contain_text("Login needed")
        expect(player.page.locator("#offline")).to_be_hidden()
        browser.add_cookies([login])
        player.play("c2-e8")
        player.settle(1)
        expect(player.page.locator("#refusal")).to_be_hidden()
        player.page.goto("about:blank")
