"""The board, positions and analysis."""

import math

import pytest

import sternhalma as sh
from support import vectors
from support.holes import NAMES
from support.rooms import RED_WINS_IN_ONE, ok, refusal
from support.server import sqlite_only

# These routes ask nothing of the database.
pytestmark = sqlite_only

START = sh.Position.start().fen()
JSON = {"Content-Type": "application/json"}


def view(server, **body):
    return server.http.post("/v1/position", json=body)


def test_the_board_is_enough_to_draw_from(server):
    board = ok(server.http.get("/v1/board"))
    holes = {hole["name"]: hole for hole in board["holes"]}
    assert list(holes) == NAMES
    assert (holes["i5"]["x"], holes["i5"]["y"], holes["i5"]["corner"]) == (0, 0, None)
    assert (holes["a1"]["q"], holes["a1"]["r"], holes["a1"]["corner"]) == (4, -8, "red")
    points = {name: (hole["x"], hole["y"]) for name, hole in holes.items()}
    for name, hole in holes.items():
        near = [other for other in NAMES if 0 < math.dist(points[name], points[other]) < 1.01]
        assert hole["neighbors"] == near
    assert board["colors"]["red"] == {"home": NAMES[:10], "target": NAMES[-10:]}
    assert list(board["colors"]) == list(sh.Color)


@pytest.mark.parametrize("file", ["standard.jsonl", "house-rules.jsonl", "variants.jsonl"])
def test_views_match_the_vectors(server, file):
    for row in vectors.load(file):
        found = ok(view(server, fen=row["fen"]))
        assert found["fen"] == row["fen"]
        assert (found["winner"] and found["winner"][0].upper()) == row["winner"]
        places = "".join(color[0].upper() for color in found["places"])
        assert places == "".join(row.get("places", row["winner"] or ""))
        assert ["-".join(move["path"]) or "pass" for move in found["legal_moves"]] == row["moves"]
        assert [move["move"] for move in found["legal_moves"]] == [
            str(sh.Move.parse(path)) for path in row["moves"]
        ]


def test_moves_are_played_in_any_spelling(server):
    found = ok(view(server, moves=["C2 x e8", ["o3", "m9"], [3, "e7"], "q1→o3→m7"]))
    assert found["fen"] == "R/RR/2R/RRRR/6RR5/12/11/10/9/10/11/12/6B1B4/BBBB/BB1/BB/1 R"
    assert found["turn"] == "red"
    assert found["pieces"]["red"] == ["a1", "b1", "b2", "c3", "d1", "d2", "d3", "d4", "e7", "e8"]


@pytest.mark.parametrize("rules", ["target_lock,anti_block", ["anti_block", "target_lock"]])
def test_players_and_rules(server, rules):
    found = ok(view(server, players=3, rules=rules))
    assert found["fen"].endswith(" R anti_block,target_lock")
    assert list(found["pieces"]) == ["red", "green", "purple"]


def test_an_illegal_move_names_its_place_rule_and_segment(server):
    response = view(server, moves=["c2-e8", "o3-m9", "a1-c2"])
    assert refusal(response) == (422, "unreachable")
    assert response.json()["detail"].startswith("moves.2: a1-c2 ")
    response = view(server, moves=["c2-e8-g8"])
    assert (refusal(response), response.json()["segment"]) == ((422, "no_support"), 1)


@pytest.mark.parametrize(
    ("body", "reason", "words"),
    [
        ({"players": 5}, "invalid_setup", "not 5"),
        ({"players": 10**40}, "invalid_setup", "players"),
        ({"players": "2"}, "invalid_request", "players: "),
        ({"rules": ["flying"]}, "invalid_setup", "'flying' is not a house rule"),
        ({"rules": 3}, "invalid_request", "rules: Input should be text or a list"),
        ({"fen": "R/RR"}, "invalid_notation", "17 rows"),
        ({"fen": START, "players": 3}, "invalid_setup", "players is 3"),
        ({"moves": ["z9-a1"]}, "invalid_notation", "z9"),
        ({"moves": [[10**40, -1]]}, "invalid_notation", "moves.0"),
        ({"moves": "c2-e8"}, "invalid_request", "moves: "),
        ({"player": 2}, "invalid_request", "player: "),
    ],
)
def test_bad_requests_name_the_cause(server, body, reason, words):
    response = view(server, **body)
    assert refusal(response) == (422, reason)
    assert words in response.json()["detail"]


@pytest.mark.parametrize(
    "content",
    [b"", b"{", b"[]", b"\xff\xfe\xfd", b"[" * 20_000, b'{"players": ' + b"9" * 5000 + b"}"],
    ids=lambda content: repr(content[:14]),
)
def test_bodies_that_are_no_json_object(server, content):
    response = server.http.post("/v1/position", content=content, headers=JSON)
    assert refusal(response) == (422, "invalid_request")


@pytest.mark.parametrize("body", [r'{"\ud800": 1}', r'{"fen": "\ud800"}', r'{"rules": "\ud800"}'])
def test_half_a_surrogate_pair_is_refused(server, body):
    assert refusal(server.http.post("/v1/position", content=body, headers=JSON))[0] == 422


def test_a_missing_content_type_is_named(server):
    response = server.http.post("/v1/position", content=b"{}")
    assert "Content-Type: application/json" in response.json()["detail"]


def test_unknown_paths_and_methods_are_problems_too(server):
    assert refusal(server.http.get("/v2/board")) == (404, "not_found")
    assert refusal(server.http.get("/static/absent.js")) == (404, "not_found")
    response = server.http.get("/v1/position")
    assert (refusal(response), response.headers["allow"]) == ((405, "wrong_method"), "POST")


def test_analysis_finds_a_win(server):
    found = ok(server.http.post("/v1/analysis", json={"fen": RED_WINS_IN_ONE, "time": 0.05}))
    assert sh.Position.from_fen(RED_WINS_IN_ONE).play(found["path"]).winner == "red"
    assert (found["win_in"], found["pv"]) == (1, [found["move"]])


def test_analysis_gives_a_playable_line(server):
    found = ok(server.http.post("/v1/analysis", json={"fen": START, "time": 0.02}))
    assert found["depth"] >= 1
    assert found["nodes"] >= 14
    assert found["win_in"] is None
    assert found["pv"][:1] == [found["move"]]
    ok(view(server, moves=found["pv"]))


def test_analysis_refusals(server):
    def analyze(**body):
        return refusal(server.http.post("/v1/analysis", json=body))

    won = sh.Position.from_fen(RED_WINS_IN_ONE).play("m5-n1").fen()
    assert analyze(fen=won) == (422, "game_over")
    assert analyze(fen=START, time=0.6) == (422, "search_time_limit")
    assert analyze(fen=START, time=0) == (422, "invalid_request")
    assert analyze(fen="") == (422, "invalid_notation")
    body = f'{{"fen": "{START}", "time": NaN}}'
    assert refusal(server.http.post("/v1/analysis", content=body, headers=JSON))[0] == 422
