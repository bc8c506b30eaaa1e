"""Video chat between real browsers, with Chromium's fake devices."""

import json
import logging
import re
from functools import partial
from pathlib import Path

import pytest
from playwright.sync_api import expect

from browser.player import Player
from sternhalma.server import Settings, create_app
from support.rooms import Room, ok
from support.server import Embedded, wait_for

CHROMIUM_FLAGS = [
    "--use-fake-device-for-media-stream=fps=4",
    "--use-fake-ui-for-media-stream",
    "--allow-loopback-in-peer-connection",
    # This replaces Playwright's list, so it repeats those features that use the network.
    "--disable-features=WebRtcHideLocalIpsWithMdns,MediaRouter,NetworkTimeServiceQuerying,"
    "OptimizationHints,PreconnectToSearch",
]
TURN = {"urls": "turn:127.0.0.1:9", "username": "ada", "credential": "secret"}
NEXT_FRAME = "video => new Promise(done => video.requestVideoFrameCallback(() => done(true)))"
STATES = "watched.connections.map(one => one.connectionState)"
IS_HEARING = """async () => [...(await watched.connections[0]?.getStats() ?? []).values()].some(
    one => one.type == "inbound-rtp" && one.totalAudioEnergy > 0)"""


def serving(**settings):
    return Embedded(create_app(Settings(db=":memory:", **settings)))


@pytest.fixture(scope="module")
def server():
    with serving() as running:
        yield running


@pytest.fixture
def guest(visitor):
    """`guest(room, color, name)` opens the game, and takes the seat if one is named."""

    def guest(room, color=None, name=None, *, has_clock=False):
        # Without these, Chromium would gather no candidate on loopback.
        player = visitor(f"{room.server.url}/", permissions=["camera", "microphone"])
        player.page.context.add_init_script(path=Path(__file__).with_name("watched_rtc.js"))
        if has_clock:
            player.page.clock.install()
        player.page.goto(f"{player.url}#game={room.created['id']}")
        if color:
            sit(player, color, name)
        return player

    return guest


def sit(player, color, name=None):
    if name:
        player.page.get_by_label("Your name").filter(visible=True).fill(name)
    player.press(f"Take seat: {color}")
    expect(player.button("Turn on video")).to_be_visible()


def turn_on(*players):
    for player in players:
        player.press("Turn on video")
        expect(player.button("Mute")).to_be_visible()


def tile(player, color):
    return player.seat(color).get_by_role("img", name="Video of")


def sees(player, *colors):
    """Waits for a new frame in each of these tiles."""
    for color in colors:
        expect(tile(player, color).locator("video")).to_be_visible()
        assert tile(player, color).locator("video").evaluate(NEXT_FRAME)


def sentence(player):
    return player.page.get_by_role("group", name="Video chat").get_by_role("status")


def watched(player, what):
    return player.page.evaluate(f"watched.{what}")


def is_dark(player):
    """Whether the page has let go of every device and connection."""
    tracks = watched(player, "tracks.map(one => one.readyState)")
    return {*tracks, *player.page.evaluate(STATES)} <= {"ended", "closed"}


def test_three_players_see_each_other_and_a_spectator_gets_nothing(server, guest):
    room = Room(server, players=3)
    ada, bea, cy = (guest(room, *seat) for seat in [("Red", "Ada"), ("Green", "<b>"), ("Purple",)])
    spectator = guest(room)
    expect(ada.seat("Purple")).to_contain_text("Online")
    turn_on(ada, bea)
    sees(ada, "Red", "Green")
    expect(sentence(cy)).to_have_text("Ada and <b> are on video.")
    assert watched(cy, "connections.length") == watched(cy, "tracks.length") == 0
    assert [message for message in watched(cy, "sent") if "signal" in message] == []
    assert "candidate" not in json.dumps(watched(cy, "received"))

    turn_on(cy)
    for player in ada, bea, cy:
        sees(player, "Red", "Green", "Purple")
        assert watched(player, "connections.map(one => one.iceServers)") == [[], []]
    ada.play("c2-e8")
    spectator.settle(1)
    assert {message["event"] for message in watched(spectator, "received")} <= {
        "game",
        "seat",
        "move",
    }
    assert watched(spectator, "connections.length") == 0
    expect(spectator.page.get_by_role("group", name="Video chat")).to_be_hidden()

    ada.press("Mute")
    ada.press("Camera off")
    expect(tile(bea, "Red")).to_have_accessible_name("Video of Ada, camera off, muted")
    states = watched(ada, "tracks.map(one => [one.kind, one.enabled && one.readyState])")
    assert dict(states) == {"audio": False, "video": "ended"}
    ada.press("Camera on")
    ada.press("Unmute")
    expect(tile(bea, "Red")).to_have_accessible_name("Video of Ada")
    sees(bea, "Red")

    ada.press("Hang up")
    expect(ada.button("Turn on video")).to_be_focused()
    assert is_dark(ada)
    expect(tile(bea, "Red")).to_be_hidden()
    sees(bea, "Purple")
    turn_on(ada)
    sees(ada, "Green", "Purple")

    cy.resign()
    expect(sentence(cy)).to_contain_text("has ended")
    assert is_dark(cy)
    expect(tile(ada, "Purple")).to_be_hidden()
    assert ada.page.evaluate(STATES).count("connected") == 1


def test_a_call_outlasts_a_reconnection_and_a_rematch(guest, caplog):
    caplog.set_level(logging.DEBUG, "sternhalma")
    with serving(ice_servers=["turn:ada:secret@127.0.0.1:9"]) as server:
        room = Room(server)
        ada, bea = guest(room, "Red", "Ada"), guest(room, "Blue", "Bea")
        expect(ada.seat("Blue")).to_contain_text("Online")
        for player in ada, bea:
            watched(player, "hasSound = true")
        turn_on(ada, bea)
        for player in ada, bea:
            wait_for(partial(player.page.evaluate, IS_HEARING))
        watched(ada, "sockets[0].close()")
        wait_for(partial(watched, ada, "sockets[1]?.readyState == WebSocket.OPEN"))
        sees(ada, "Blue")
        ada.resign()
        bea.page.locator("#again").click()
        for player, other in (ada, "Red"), (bea, "Blue"):
            expect(player.page).not_to_have_url(re.compile(room.created["id"]))
            expect(player.seat(other)).to_contain_text("Online")
            sees(player, "Red", "Blue")
            assert watched(player, "connections.map(one => one.iceServers)") == [[TURN]]
        # Signals go through the new room.
        ada.press("Hang up")
        turn_on(ada)
        sees(ada, "Red")
        ada.page.get_by_role("link", name="New game").click()
        expect(tile(bea, "Blue")).to_be_hidden()
        assert is_dark(ada)
        token = next(message["token"] for message in watched(bea, "sent") if "token" in message)
        assert [word for word in ("secret", "candidate", token) if word in caplog.text] == []
        assert token not in "".join(watched(bea, "sockets.map(one => one.url)"))


def test_a_player_is_asked_about_whoever_sits_down_later(server, guest):
    room = Room(server)
    ada = guest(room, "Red", "Ada")
    turn_on(ada)
    ada.page.set_viewport_size({"width": 390, "height": 600})
    ada.page.evaluate("scrollTo(0, 0)")
    bea = guest(room, "Blue", "Bea")
    turn_on(bea)
    expect(
        ada.page.get_by_text("Bea, new at Blue, would like to see and hear you.")
    ).to_be_in_viewport()
    ada.press("Not now")
    ada.page.set_viewport_size(bea.page.viewport_size)
    expect(tile(bea, "Red")).to_contain_text("Asking")
    assert ada.page.evaluate(STATES) == bea.page.evaluate(STATES) == []
    ada.press("Connect")
    sees(ada, "Blue")

    # Her page ignores the news, so it is for Ada's to end the call.
    room.token = next(message["token"] for message in watched(bea, "sent") if "token" in message)
    watched(bea, "sockets.at(-1).onmessage = null")
    new_token = ok(room.replace_token())["token"]
    expect(tile(ada, "Blue")).to_be_hidden()
    assert ada.page.evaluate(STATES) == ["closed"]

    ok(room.free("blue", new_token))
    bea.page.reload()
    sit(bea, "Blue", "Bea")
    turn_on(bea)
    expect(ada.button("Not now")).to_be_visible()
    assert ada.page.evaluate(STATES) == ["closed"]
    ada.press("Connect")
    sees(bea, "Red")

    tab = Player(bea.page.context.new_page(), bea.url)
    tab.page.goto(bea.page.url)
    turn_on(tab)
    expect(sentence(bea)).to_contain_text("moved to your other tab")
    assert is_dark(bea)
    sees(tab, "Red")
    bea.change_seat("Blue", "Sign out other devices")
    expect(sentence(tab)).to_contain_text("has ended")
    assert is_dark(tab)
    assert tab.faults == []


def test_each_failure_gets_a_sentence_and_the_game_goes_on(server, guest):
    room = Room(server)
    ada, bea = (guest(room, *seat, has_clock=True) for seat in [("Red", "Ada"), ("Blue", "Bea")])
    expect(ada.seat("Blue")).to_contain_text("Online")
    for fault, words in [
        ("watched.refusals.video = 'NotAllowedError'", "not allowed to use your camera"),
        ("watched.refusals = {video: 'NotFoundError', audio: 'NotFoundError'}", "No camera or"),
        ("Object.defineProperty(window, 'isSecureContext', {value: false})", "https"),
    ]:
        ada.page.evaluate(f"() => {{ {fault} }}")
        ada.press("Turn on video")
        expect(sentence(ada)).to_contain_text(words)
    assert [message for message in watched(ada, "sent") if "signal" in message] == []
    ada.play("c2-e8")

    ada.page.reload()
    watched(ada, "refusals.video = 'NotReadableError'")
    watched(ada, "hasSound = true")
    for player in ada, bea:
        watched(player, "isReachable = false")
    turn_on(ada, bea)
    expect(sentence(ada)).to_have_text("No camera is available, so you are only heard.")
    for player in ada, bea:
        wait_for(partial(watched, player, "connections.some(one => one.remoteDescription)"))
    for player in ada, bea, ada:
        player.page.clock.fast_forward(16_000 if player is bea else 10_000)
    expect(sentence(ada)).to_have_text("The call cannot connect to Bea.")
    bea.play("o3-m9")
    ada.settle(2)

    # It keeps trying, even if an offer is lost.
    for player in ada, bea:
        player.page.evaluate("Object.assign(watched, {isReachable: true, losesOffers: 1})")
    for player in ada, bea:
        player.page.clock.fast_forward(16_000)
    wait_for(lambda: min(watched(player, "losesOffers") for player in (ada, bea)) < 1)
    for player in ada, bea:
        player.page.clock.fast_forward(4_000)
    sees(ada, "Blue")
    expect(tile(bea, "Red")).to_have_accessible_name("Video of Ada, camera off")
