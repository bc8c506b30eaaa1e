"""A site whose logins own their seats."""

from playwright.sync_api import expect

from browser.player import RED_WINS_NEXT
from sternhalma.server import Settings, User, create_app
from support.server import Embedded

USERS = {"ada": User(1, "Ada"), "bob": User(2, "Bob")}


def test_a_login_finds_its_seat_on_another_device_and_keeps_it_on_both(visitor):
    def device(login):
        player = visitor(f"{site.url}/")
        player.page.context.add_cookies([{"name": "user", "value": login, "url": site.url}])
        return player

    settings = Settings(db=":memory:", authorize=lambda ask: USERS[ask.request.cookies["user"]])
    with Embedded(create_app(settings)) as site:
        laptop, phone, bob = device("ada"), device("ada"), device("bob")
        laptop.start("Online", fen=RED_WINS_NEXT.fen())
        bob.join(laptop, "Blue")
        phone.page.goto(laptop.page.url)
        expect(phone.seat("red")).to_contain_text("You")
        phone.play("m5-n1")
        expect(laptop.page.get_by_role("region", name="You win!")).to_be_visible()
        phone.press("Play again")
        expect(phone.seat("blue")).to_contain_text("You")
        expect(laptop.seat("blue")).to_contain_text("You")
        for player in laptop, phone, bob:
            player.page.goto("about:blank")
