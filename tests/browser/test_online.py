"""Several browsers in one room, and what happens when a page, a network or the server goes."""

import json
from pathlib import Path

from playwright.sync_api import expect

from browser.player import after

FORMATS = Path(__file__).parents[1] / "data" / "formats"


def test_two_browsers_play_in_one_room_while_a_third_watches(visitor):
    host, guest, watcher = visitor(), visitor(), visitor()
    host.start("Online")
    guest.page.goto(host.page.locator("#link").input_value())
    guest.press("Join as Blue")
    expect(host.seat("blue")).to_contain_text("Online")
    expect(host.page.locator("#invite")).to_be_hidden()
    expect(guest.headline).to_have_text("Red to move")
    assert (host.lowest_hole(), guest.lowest_hole()) == ("a1", "q1")
    assert guest.holes(".movable") == set()

    host.play("c2-e8")
    guest.play("o3-m9")
    watcher.page.goto(host.page.url)
    host.play("c1-e7")
    for player in host, guest, watcher:
        player.expect_position(after("c2-e8", "o3-m9", "c1-e7"))
        player.settle(3)
        expect(player.button("Undo")).to_be_hidden()
    expect(guest.page).to_have_title("● Your move · Sternhalma")
    expect(watcher.page.locator("#advice")).to_have_text("You are watching.")
    assert watcher.holes(".movable") == set()


def test_a_seat_lost_in_a_race_leaves_a_watcher(player, server):
    def come_second(route):
        server.http.post(route.request.url).raise_for_status()
        route.continue_()

    game = server.http.post("/v1/games", json={}).json()
    player.page.route("**/seats/red", come_second)
    player.page.goto(f"{player.url}#game={game['id']}")
    player.press("Join as Red")
    expect(player.page.locator("#toast")).to_contain_text("plays red")
    expect(player.button("Join as Blue")).to_be_visible()
    assert player.holes(".movable") == set()


def test_the_link_is_copied_and_no_url_holds_the_token(visitor):
    host = visitor(permissions=["clipboard-read", "clipboard-write"])
    urls = []
    host.page.on("request", lambda request: urls.append(request.url))
    host.page.on("websocket", lambda socket: urls.append(socket.url))
    host.set_up("Online")
    with host.page.expect_response("**/seats/red") as claim:
        host.start()
    host.play("c2-e8")
    host.press("Copy")
    expect(host.page.locator("#toast")).to_have_text("Link copied.")

    link = host.page.evaluate("navigator.clipboard.readText()")
    assert link == f"{host.url}#game={host.game_id}"
    assert claim.value.json()["token"] not in " ".join(urls)


def test_a_seat_outlasts_a_reload_and_a_visit_to_the_lobby(player):
    player.start("One device")
    player.play("c2-e8")
    player.settle(1)
    player.page.reload()
    player.play("o3-m9")
    player.settle(2)
    player.page.get_by_role("link", name="New game").click()
    player.page.get_by_role("link", name="2 players, 2 moves").click()
    player.play("c1-e7")
    player.expect_position(after("c2-e8", "o3-m9", "c1-e7"))


def stored(server, entries):
    items = [{"name": key, "value": json.dumps(entry)} for key, entry in entries.items()]
    return {"origins": [{"origin": server.url, "localStorage": items}]}


def test_preferences_stored_in_format_1_are_followed(visitor, server):
    sample = json.loads((FORMATS / "browser-preferences-1.json").read_text(encoding="utf-8"))
    player = visitor(storage_state=stored(server, sample))
    player.start("Online")
    expect(player.seat("red")).to_contain_text("Ada")
    expect(player.page.locator(".coordinates text")).to_have_count(121)


def test_a_seat_stored_in_format_1_still_plays(visitor, server):
    game_id = server.http.post("/v1/games", json={}).json()["id"]
    token = server.http.post(f"/v1/games/{game_id}/seats/red").json()["token"]
    sample = (FORMATS / "browser-storage-1.json").read_text(encoding="utf-8")
    entries = json.loads(sample.replace("GAME_ID", game_id).replace("SEAT_TOKEN", token))
    player = visitor(storage_state=stored(server, entries))
    player.page.goto(player.url)
    player.page.get_by_role("link", name="2 players, 0 moves").click()
    player.play("c2-e8")
    player.expect_position(after("c2-e8"))


def test_play_goes_on_after_the_server_is_killed(visitor, server):
    host, guest = visitor(), visitor()
    host.start("Online")
    guest.join(host, "Blue")
    host.play("c2-e8")
    guest.settle(1)

    server.kill()
    try:
        expect(guest.page.locator("#offline")).to_be_visible()
    finally:
        server.start()
    expect(guest.page.locator("#offline")).to_be_hidden()
    guest.play("o3-m9")
    host.play("c1-e7")
    guest.expect_position(after("c2-e8", "o3-m9", "c1-e7"))


def test_a_browser_that_was_offline_catches_up(visitor):
    host, guest = visitor(), visitor()
    host.start("Online")
    guest.join(host, "Blue")
    guest.page.context.set_offline(True)
    expect(guest.page.locator("#offline")).to_be_visible()
    host.play("c2-e8")
    host.settle(1)
    assert guest.moves.count() == 0

    guest.page.context.set_offline(False)
    guest.play("o3-m9")
    host.expect_position(after("c2-e8", "o3-m9"))


def test_a_move_whose_answer_is_lost_is_played_once(player):
    lost = []

    def lose_the_answer(route):
        lost.append(route.fetch().status)
        route.abort()

    player.start("One device")
    player.page.route("**/moves", lose_the_answer, times=1)
    player.play("c2-e8")
    player.settle(1)
    expect(player.page.locator("#toast")).to_be_hidden()
    assert (lost, player.stored_game()["version"]) == ([200], 1)


def test_a_game_works_without_sockets_or_storage(player):
    player.page.route_web_socket("**/events", lambda socket: socket.close())
    player.page.add_init_script(
        """Object.defineProperty(window, "localStorage", {
          get() { throw new DOMException("denied", "SecurityError"); },
        });"""
    )
    player.start("Computer", level=1)
    player.play("c2-e8")
    player.settle(2)
    expect(player.headline).to_have_text("Your move")


def test_a_link_to_no_game_leads_to_the_lobby(player):
    player.page.goto(f"{player.url}#game=nothing")
    expect(player.page.locator("#toast")).to_contain_text("no such game")
    expect(player.button("Start game")).to_be_visible()
