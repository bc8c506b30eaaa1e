"""Someone at the browser board, who acts only through what the page shows."""

from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

import sternhalma as sh

WEB = Path(sh.__file__).with_name("_web").resolve()
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
LADDER = sh.Position.from_pieces({"red": ["i2"], "blue": ["i3", "i5", "i7"]}, turn="red")
RED_WINS_NEXT = sh.Position.from_pieces({"red": ["m5"], "blue": ["i5"]}, turn="red")


class Player:
    def __init__(self, page, url):
        self.page = page
        self.url = url
        self.also_visits = ["blob:"]
        self.faults = []
        self.headline = page.locator("#headline")
        self.moves = page.locator("#moves button")
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("console", self._check_console)
        page.on("request", self._check_request)

    def _check_console(self, message):
        # Chromium logs refused and failed requests, which some tests bring about.
        expected = ("Failed to load resource", "WebSocket connection")
        if message.type == "error" and not message.text.startswith(expected):
            self.faults.append(message.text)

    def _check_request(self, request):
        if not request.url.startswith((self.url, *self.also_visits)):
            self.faults.append(f"request outside the app: {request.url}")

    def set_up(self, mode, *, players=None, level=None, fen=None, board=None, camp=None):
        self.page.goto(self.url)
        self.page.get_by_role("radio", name=mode).check()
        if players:
            self.page.get_by_role("group", name="Players").get_by_label(str(players)).check()
        if level:
            self.page.get_by_role("group", name="Level").get_by_label(str(level)).check()
        if board or camp:
            self.page.locator("summary", has_text="Board and places").click()
            self.choose(board=board, camp=camp)
        if fen:
            self.page.get_by_text("Start position", exact=True).click()
            self.page.get_by_label("Start position as FEN").fill(fen)

    def choose(self, *, board=None, camp=None):
        if board:
            self.page.get_by_label("Board shape").select_option(board)
        if camp:
            self.page.get_by_label("Camp", exact=True).select_option(camp)

    def start(self, mode=None, **choices):
        if mode:
            self.set_up(mode, **choices)
        self.press("Start game")
        expect(self.headline).to_be_visible()

    def join(self, host, color, name=None):
        self.page.goto(host.page.locator("#link").input_value())
        if name:
            self.page.locator("#status").get_by_label("Your name").fill(name)
        self.press(f"Take seat: {color}")
        expect(self.seat(color)).to_contain_text("You")

    def amend_creation(self, **fields):
        """Asks for what the form does not offer, such as seconds in place of minutes.

        Returns a list that gets the form's own request.
        """
        asked = []

        def amend(route):
            asked.append(route.request.post_data_json)
            route.continue_(post_data=asked[0] | fields)

        self.page.route("**/v1/games", amend, times=1)
        return asked

    def change_seat(self, color, action):
        self.press(f"Options for {color}'s seat")
        self.press(action)

    def resign(self):
        self.press("Resign")
        self.page.get_by_role("dialog").get_by_role("button", name="Resign").click()

    def load(self, content):
        with self.page.expect_file_chooser() as chooser:
            self.press("Load a record")
        chooser.value.set_files({"name": "a.ccn", "mimeType": "text/plain", "buffer": content})

    def record(self):
        with self.page.expect_download() as download:
            self.press("Record")
        assert download.value.suggested_filename.endswith(".ccn")
        [game] = sh.records.read(download.value.path())
        return game

    @property
    def game_id(self):
        return parse_qs(urlsplit(self.page.url).fragment)["game"][0]

    def stored_game(self):
        return self.page.request.get(f"{self.url}v1/games/{self.game_id}").json()

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, name):
        self.button(name).click()

    def seat(self, color):
        return self.page.locator(f"#seats > .{color.lower()}")

    def hole(self, name, state=""):
        return self.page.locator(f"[data-hole={name}]{state}")

    def centre(self, name):
        box = self.hole(name).bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def holes(self, state):
        spots = self.page.locator(f"[data-hole]{state}")
        return set(spots.evaluate_all("spots => spots.map(spot => spot.dataset.hole)"))

    def play(self, move):
        origin, *_, destination = move.split("-")
        self.hole(origin, ".movable").click()
        self.hole(destination, ".destination").click()

    def settle(self, plies):
        """Waits until the list holds this many moves and nothing is under way."""
        expect(self.moves).to_have_count(plies)
        expect(self.page.locator("#board")).to_have_attribute("aria-busy", "false")

    def expect_position(self, position):
        """Waits until the marbles are exactly those of the library's position."""
        wanted = [
            f".piece[data-color={color}][data-at={sh.board.name(hole)}]"
            for color in position.colors
            for hole in position.pieces(color)
        ]
        expect(self.page.locator(",".join(wanted))).to_have_count(len(wanted))
        expect(self.page.locator(".piece")).to_have_count(len(wanted))

    def lowest_hole(self):
        return self.page.locator("[data-hole]").evaluate_all(
            """spots => spots.reduce((a, b) =>
                a.getBoundingClientRect().y > b.getBoundingClientRect().y ? a : b).dataset.hole"""
        )


def after(*moves, players=2):
    position = sh.Position.start(players=players)
    for move in moves:
        position = position.play(move)
    return position
