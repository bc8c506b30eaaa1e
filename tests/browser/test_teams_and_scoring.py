"""The switch against blockades, and teams, with a server and on the static site."""

import json

import pytest
from playwright.sync_api import expect

from browser.player import PHONE
from support import vectors
from support.rooms import PAIRS_NEAR_THE_END
from support.server import Server


@pytest.fixture(params=["server", "site"])
def anywhere(request, visitor):
    return visitor(request.getfixturevalue("site_url") if request.param == "site" else None)


def set_up_pairs(player, mode):
    player.set_up(mode, players=4)
    player.page.get_by_role("radio", name="Pairs").check()
    player.page.locator("#setup").get_by_label("Play the whole team").check()


def expect_result(player, title, detail):
    expect(player.page.get_by_role("region", name=title)).to_contain_text(detail)


def test_the_switch_scores_a_game_at_a_limit_that_suits_the_board(anywhere):
    page = anywhere.page
    anywhere.set_up("One device", players=3)
    expect(page.locator("#limit-effect")).to_contain_text("After 100 rounds")
    page.get_by_label("Stop blockades").check()
    page.locator("summary", has_text="Board and places").click()
    anywhere.choose(board="star37")
    anywhere.start()
    expect(page.locator("#score")).to_contain_text("30 rounds left")
    for move in "e7-g5", "j8-i7", "j3-i3":
        anywhere.play(move)
    anywhere.settle(3)
    page.reload()
    expect(page.locator("#score")).to_contain_text("29 rounds left")
    record = anywhere.record()
    assert (record.max_plies, record.at_limit) == (90, "score")
    expect(anywhere.seat("red")).to_contain_text(f"{record.position.distance('red')} steps")


def test_a_servers_lower_limit_scores_the_game_sooner(visitor, tmp_path):
    with Server(tmp_path / "games.db", "--max-plies", 2) as server:
        player = visitor(f"{server.url}/")
        player.set_up("One device")
        player.page.get_by_label("Stop blockades").check()
        player.start()
        player.play("d1-e5")
        expect(player.page.locator("#score")).to_have_text("Last roundRed is nearest")
        player.play("o3-m9")
        expect_result(player, "Blue wins", "Blue came nearest in 1 round.")
        player.page.goto("about:blank")


def test_a_stored_game_of_version_2_is_scored_and_so_are_those_that_follow_it(visitor, site_url):
    sample = json.loads((vectors.DATA / "formats" / "browser-game-2.json").read_text())
    [(key, entry)] = sample.items()
    player = visitor(site_url)
    player.page.goto(site_url)
    player.page.evaluate("([k, text]) => localStorage.setItem(k, text)", [key, json.dumps(entry)])
    player.page.reload()
    player.page.get_by_role("link", name="2 players, 2 moves").click()
    expect(player.page.locator("#score")).to_contain_text("Blue is nearest")
    player.play("c2-e8")
    expect_result(player, "Red wins", "Red came nearest in 2 rounds.")
    assert player.record().termination == "adjudication"
    player.press("Play again")
    expect(player.page.locator("#score")).to_contain_text("2 rounds left")
    player.page.go_back()
    player.page.get_by_role("link", name="Play on from here").click()
    expect(player.page.get_by_label("Stop blockades")).to_be_checked()
    player.start()
    expect(player.page.locator("#score")).to_contain_text("100 rounds left")


def test_the_form_offers_only_teams_that_can_be_seated(player):
    page = player.page
    players, teams = (page.get_by_role("group", name=name) for name in ("Players", "Teams"))
    player.set_up("Computer", players=6)
    teams.get_by_label("Trios").check()
    expect(page.get_by_role("img", name="Red, Green and Purple")).to_be_visible()
    expect(page.locator("[name=play_on]")).to_be_disabled()
    players.get_by_label("4").check()
    expect(page.get_by_role("img", name="Yellow and Purple", exact=True)).to_be_visible()
    expect(teams.get_by_label("Trios")).to_be_hidden()
    players.get_by_label("3").check()
    expect(teams).to_be_hidden()
    player.start()
    assert player.stored_game()["rules"] == []
    expect(page.locator("#score")).to_be_hidden()


def test_a_finished_partner_is_skipped_and_the_result_names_the_team(anywhere):
    anywhere.start("One device", fen=PAIRS_NEAR_THE_END.fen())
    for move in "m5-n1", "i3-i4", "e6-e7", "i7-i8":
        anywhere.play(move)
    anywhere.settle(5)
    anywhere.press("Undo")
    anywhere.settle(3)
    for move in "i7-i8", "i4-i3", "e7-d2":
        anywhere.play(move)
    expect_result(anywhere, "Red's team wins", "Red and Blue got across in 3 moves.")


def test_one_person_plays_a_team_against_computers_and_resigns_for_it(anywhere):
    set_up_pairs(anywhere, "Computer")
    anywhere.start()
    anywhere.play("c2-e8")
    anywhere.settle(2)
    expect(anywhere.headline).to_have_text("Blue to move")
    expect(anywhere.seat("blue")).to_contain_text("You")
    assert anywhere.lowest_hole() == "a1"
    anywhere.resign()
    expect_result(anywhere, "Yellow's team wins", "You resigned.")
    assert anywhere.record().winner in ("yellow", "purple")


def test_two_people_take_a_team_each_online(visitor):
    host, guest = visitor(), visitor(**PHONE)
    set_up_pairs(host, "Online")
    host.page.locator("#setup").get_by_label("Your name").fill("Ada")
    host.start()
    guest.page.goto(host.page.locator("#link").input_value())
    guest.page.locator("#status").get_by_label("Your name").fill("<b>Bob")
    guest.page.locator("#status").get_by_label("Play the whole team").check()
    guest.press("Join as a team")
    expect(guest.seat("purple")).to_contain_text("You")
    names = {color: seat["name"] for color, seat in host.stored_game()["seats"].items()}
    assert names == {"red": "Ada", "yellow": "<b>Bob", "blue": "Ada", "purple": "<b>Bob"}
    expect(guest.page.locator("#seats b")).to_have_text(["Red", "Blue", "Yellow", "Purple"])
    guest.resign()
    expect_result(host, "You win!", "<b>Bob (Yellow) resigned.")
