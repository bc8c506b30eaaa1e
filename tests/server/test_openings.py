"""Games that begin with moves, a record or metadata, and the review at their end."""

import json

import pytest

import sternhalma as sh
from support.rooms import THREE_FOR_PLACES, Room, ok, race, refusal, replayed
from support.server import sqlite_only

OPENING = ["c2-e8", "o3-m9", "c1-e7"]


def played(*moves, **setup):
    game = sh.Game(**setup)
    for move in moves:
        game.play(move)
    return game


@pytest.mark.parametrize("form", ["moves", "ccn", "jsonl"])
def test_a_game_goes_on_from_its_opening(server, form):
    game = played(*OPENING, rules="long_jumps")
    given = {"moves": OPENING, "rules": "long_jumps"}
    if form != "moves":
        given = {"record": sh.records.dumps(game, format=form)}
    room = Room(server, "red", "blue", **given)
    assert (replayed(room.created).history, room.created["version"]) == (game.history, 3)
    ok(room.move("q1-m7", 3))
    assert [ok(room.undo(version))["plies"] for version in (4, 5)] == [3, 2]


@pytest.mark.parametrize("passes", [[], ["pass"], [[]]])
def test_moves_may_leave_out_the_passes_of_placed_colours(server, passes):
    moves = ["m5-n1", "h2-h3", "i5-i6", *passes, "h3-h2"]
    room = Room(server, fen=THREE_FOR_PLACES.fen(), moves=moves)
    assert [ply["move"] for ply in room.created["history"][3:]] == ["pass", "h3-h2"]


@pytest.mark.parametrize(("players", "winner"), [(2, "red"), (3, None)])
def test_a_record_keeps_its_concession(server, players, winner):
    game = played("c2-e8", players=players)
    game.concede(game.turn, "forfeit")
    room = Room(server, record=sh.records.dumps(game))
    assert (room.get()["termination"], room.get()["winner"]) == ("forfeit", winner)
    assert room.record().termination == "forfeit"


@sqlite_only
@pytest.mark.parametrize(
    ("body", "reason", "words"),
    [
        ({"moves": ["c2-e8", "c1-e7"]}, "not_your_piece", "moves.1"),
        ({"record": "1. c2-e8 a1-a2 *"}, "invalid_record", "line 1"),
        ({"record": ""}, "invalid_record", "holds 0"),
        ({"record": "1. c2-e8 *\n\n1. d1-e5 *"}, "invalid_record", "holds 2"),
        ({"record": "1. c2-e8 *", "moves": ["o3-m9"]}, "invalid_request", "not both"),
        ({"record": "1. c2-e8 o3-m9 *", "players": 3}, "invalid_setup", "players"),
        ({"record": "1. c2-e8 *", "fen": THREE_FOR_PLACES.fen()}, "invalid_setup", "fen"),
        ({"metadata": "é" * 2048}, "invalid_request", "4096 bytes"),
        ({"metadata": json.loads("[" * 17 + "]" * 17)}, "invalid_request", "deeper"),
        ({"metadata": [float("nan")]}, "invalid_request", "finite"),
        ({"metadata": "\ud800"}, "invalid_request", "Unicode"),
    ],
)
def test_openings_that_cannot_be(server, body, reason, words):
    headers = {"Content-Type": "application/json"}
    answer = server.http.post("/v1/games", content=json.dumps(body), headers=headers)
    assert refusal(answer) == (422, reason)
    assert words in answer.json()["detail"]


@pytest.mark.parametrize("metadata", [{"a\0": ["</script>'", 10**30, 0.5, None]}, "é" * 2047, 0])
def test_metadata_comes_back_as_it_was_sent(server, metadata):
    room = Room(server, metadata=metadata)
    assert room.get()["metadata"] == metadata
    assert room.record().tags.keys() == {"Date"}


def test_a_review_finds_the_blunder(server):
    room = Room(server, "red", "blue", moves=["c2-e8", "o3-m9", "e8-c2"])
    url = f"{room.path}/review"
    assert refusal(server.http.get(url)) == (409, "game_not_over")
    ok(room.resign("red"))
    # More than the searches that may wait, so they have to share one.
    review, *others = map(ok, race(*[lambda: server.http.get(url)] * 9))
    assert others == [review] * 8
    game = room.record()
    assert [ply["move"] for ply in review["plies"]] == [str(ply.move) for ply in game.history]
    assert max(review["plies"], key=lambda ply: ply["loss"])["move"] == "e8-c2"
    for position, ply in zip(game.positions, review["plies"], strict=False):
        assert position.play(ply["best_path"]) == position.play(ply["best"])
        assert (ply["loss"] == 0) == (ply["best"] == ply["move"])


@sqlite_only
def test_a_review_stays_within_the_search_time(embed):
    room = Room(embed(max_search_time=1e-6, max_work_time=1e-6, max_plies=3), moves=OPENING)
    assert refusal(room.server.http.get(f"{room.path}/review")) == (422, "search_time_limit")


@sqlite_only
def test_an_analysis_takes_a_level(server):
    def analysis(level):
        body = {"fen": sh.Position.start().fen(), "level": level}
        return server.http.post("/v1/analysis", json=body)

    assert ok(analysis(1))["nodes"] < ok(analysis(4))["nodes"]
    assert refusal(analysis(6)) == (422, "invalid_request")


def test_an_analysis_knows_a_scored_limit(server):
    position = played("c2-e8", "o3-m9").position
    least = min(position.play(move).distance("red") for move in position.legal_moves())

    def analysis(plies_left):
        body = {"fen": position.fen(), "level": 4, "plies_left": plies_left}
        return server.http.post("/v1/analysis", json=body)

    assert position.play(ok(analysis(2))["move"]).distance("red") == least
    assert refusal(analysis(0)) == (422, "invalid_request")
