"""Other boards and camps, and the passes that a room plays under play_on."""

import math

import pytest

import sternhalma as sh
from support.rooms import THREE_FOR_PLACES, Room, ok, receive, refusal, replayed
from support.server import sqlite_only

RED_IS_PLACED = THREE_FOR_PLACES.play("m5-n1").play("h2-h3").play("i5-i6")


def geometry(server, rules):
    return server.http.get("/v1/board", params={"rules": rules})


def routes(game):
    return [ply["move"] for ply in game["history"]]


def room_with_red_placed(server):
    """Purple is to move at version 2, and red's pass comes next."""
    room = Room(server, "red", "green", "purple", fen=THREE_FOR_PLACES.fen())
    assert ok(room.move("m5-n1", 0))["places"] == ["red"]
    ok(room.move("h2-h3", 1))
    return room


@sqlite_only
@pytest.mark.parametrize(
    ("rules", "size", "corner", "camp", "colors"),
    [
        ("camp15", 121, 10, 15, 6),
        ("star73,camp10", 73, 6, 10, 6),
        ("star37,play_on", 37, 3, 3, 6),
        ("diamond81", 81, 10, 10, 2),
        (["diamond49", "camp3"], 49, 6, 3, 2),
        ("diamond25,camp1", 25, 3, 1, 2),
    ],
)
def test_a_board_has_its_own_holes_and_camps(server, rules, size, corner, camp, colors):
    board = ok(geometry(server, rules))
    star = {hole["name"]: hole for hole in ok(server.http.get("/v1/board"))["holes"]}
    points = {hole["name"]: (hole["x"], hole["y"]) for hole in board["holes"]}
    assert (len(points), len(board["colors"])) == (size, colors)
    for hole in board["holes"]:
        name = hole["name"]
        assert all(hole[axis] == star[name][axis] for axis in "qrxy")
        near = [other for other in points if 0 < math.dist(points[name], points[other]) < 1.01]
        assert hole["neighbors"] == near
    names = list(points)
    red, blue = board["colors"]["red"], board["colors"]["blue"]
    assert (len(red["home"]), red["home"][0], red["target"]) == (camp, names[0], blue["home"])
    assert [hole["name"] for hole in board["holes"] if hole["corner"] == "red"] == names[:corner]
    assert sum(bool(hole["corner"]) for hole in board["holes"]) == colors * corner
    start = ok(server.http.post("/v1/position", json={"rules": rules}))
    assert start["pieces"] == {color: board["colors"][color]["home"] for color in ("red", "blue")}


@sqlite_only
@pytest.mark.parametrize("rules", ["", "standard", "star121,camp10,long_jumps"])
def test_rules_without_a_board_or_camp_get_the_full_star(server, rules):
    assert geometry(server, rules).content == server.http.get("/v1/board").content


@sqlite_only
@pytest.mark.parametrize(
    ("players", "rules", "cause"),
    [
        (2, "star38", "'star38' is not a house rule"),
        (2, "star37,star73", "one board"),
        (2, "camp3,camp6", "one camp"),
        (2, "star37,camp10", "no camp of 10"),
        (3, "diamond49", "red and blue only"),
        (6, "camp15", "overlap"),
    ],
)
def test_an_impossible_combination_is_explained(server, players, rules, cause):
    body = {"players": players, "rules": rules}
    answers = [server.http.post(f"/v1/{route}", json=body) for route in ("position", "games")]
    for answer in answers + ([geometry(server, rules)] if players == 2 else []):
        assert refusal(answer) == (422, "invalid_setup")
        assert cause in answer.json()["detail"]


@sqlite_only
def test_a_landing_off_the_board_is_refused(server):
    room = Room(server, "red", rules="diamond25")
    assert refusal(room.move("f6-f5", 0)) == (422, "off_board")


@sqlite_only
@pytest.mark.parametrize(
    ("players", "rules"),
    [
        (2, "camp15"),
        (3, "camp10,play_on,star73"),
        (6, "play_on,star37"),
        (2, "diamond81"),
        (2, "camp3,diamond49,finish_chains"),
        (2, "camp1,diamond25,play_on"),
    ],
)
def test_computers_play_each_variant_to_the_end(server, players, rules):
    rules = f"anti_block,{rules}"
    computers = dict.fromkeys(sh.Position.start(players).colors, 1)
    room = Room(server, players=players, rules=rules, computers=computers)
    state = room.wait_until(lambda state: state["termination"])
    assert len(state["places"]) == (players if "play_on" in rules else 1)
    assert state["winner"] == state["places"][0]
    game = room.get()
    assert game["rules"] == rules.split(",")
    (recorded,) = sh.records.loads(server.http.get(f"{room.path}/record").text)
    assert (recorded.history, list(recorded.places)) == (replayed(game).history, game["places"])


def test_a_pass_comes_with_the_move_before_it_and_has_its_own_event(server):
    room = room_with_red_placed(server)
    with room.socket() as socket:
        receive(socket)
        state = ok(room.move("i5-i6", 2))
        events = [receive(socket), receive(socket)]
    assert (state["version"], state["plies"], state["turn"]) == (4, 4, "green")
    assert (state["places"], state["winner"]) == (["red"], None)
    assert [(event["ply"]["move"], event["state"]["version"]) for event in events] == [
        ("i5-i6", 3),
        ("pass", 4),
    ]
    assert events[1]["state"] == state


def test_neither_a_retry_nor_a_needless_pass_plays_anything(server):
    room = room_with_red_placed(server)
    state = ok(room.move("i5-i6", 2))
    assert ok(room.move("i5-i6", 2)) == ok(room.move("pass", 3)) == state
    assert refusal(room.move("h3-h2", 3)) == (409, "stale_version")


def test_undo_goes_back_past_the_passes_and_takes_a_place_back(server):
    room = room_with_red_placed(server)
    ok(room.move("i5-i6", 2))
    state = ok(room.undo(4))
    assert (state["version"], state["plies"], state["turn"]) == (5, 2, "purple")
    ok(room.undo(5))
    assert ok(room.undo(6))["places"] == []


def test_computers_finish_for_a_placed_person_who_may_still_undo(server):
    computers = {"green": 1, "purple": 1}
    fen = THREE_FOR_PLACES.play("m5-m6").play("h2-h3").play("i5-i6").fen()
    room = Room(server, "red", fen=fen, computers=computers)
    ok(room.move("m6-n1", 0))
    state = room.wait_until(lambda state: state["termination"])
    assert (state["winner"], len(state["places"])) == ("red", 3)
    assert "pass" in routes(room.get())
    assert ok(room.undo(state["version"]))["fen"] == fen


def test_passes_outlast_a_crash_even_at_the_start(serve):
    server = serve()
    room = Room(server, "red", "green", "purple", fen=RED_IS_PLACED.fen())
    assert (routes(room.created), room.created["version"]) == (["pass"], 1)
    assert refusal(room.undo(1)) == (409, "nothing_to_undo")
    ok(room.move("h3-h2", 1))
    ok(room.move("i6-i5", 2))
    game = room.get()
    server.kill()
    server.start()
    assert room.get() == game
    assert ok(room.move("i6-i5", 2))["version"] == 4
    assert ok(room.move("h2-h1", 4))["places"] == ["red", "green", "purple"]


@pytest.mark.parametrize("limit", [3, 4])
def test_passes_count_towards_the_ply_limit(embed, limit):
    room = room_with_red_placed(embed(max_plies=limit))
    state = ok(room.move("i5-i6", 2))
    assert (state["plies"], state["termination"]) == (limit, "truncated")
    assert (state["places"], state["winner"]) == (["red"], None)
    replayed(room.get())


@sqlite_only
def test_the_analysis_for_a_placed_colour_is_the_pass(server):
    body = {"fen": RED_IS_PLACED.fen(), "time": 0.01}
    assert ok(server.http.post("/v1/analysis", json=body))["move"] == "pass"
