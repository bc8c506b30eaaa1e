"""Rooms that are scored at their ply limit, and rooms for teams."""

import pytest

import sternhalma as sh
from sternhalma.server import load_game
from support.rooms import PAIRS_NEAR_THE_END, Room, ok, receive, refusal, replayed
from support.server import sqlite_only, wait_for

SCORED = {"max_plies": 2, "at_limit": "score"}
FOUR = PAIRS_NEAR_THE_END.colors


def result(state):
    return state["termination"], state["winner"], state["places"]


def scored_record(max_plies, *moves):
    game = sh.Game(max_plies=max_plies, at_limit="score")
    for move in moves:
        game.play(move)
    return sh.records.dumps(game)


def test_a_plain_room_has_no_score_and_no_teams(server):
    game = Room(server, max_plies=1, moves=["c2-e8"]).created
    assert (game["max_plies"], game["at_limit"]) == (1, "truncate")
    assert result(game) == ("truncated", None, [])
    assert not game.keys() & {"distances", "nearest", "teams", "finished"}


def test_the_nearest_wins_at_the_limit_wherever_the_game_is_seen(db, embed):
    finished = []
    room = Room(embed(on_finish=finished.append), "red", "blue", **SCORED)
    state = ok(room.move("d1-e5", 0))
    assert (state["distances"], state["nearest"]) == ({"red": 119, "blue": 120}, "red")
    assert (state["max_plies"], state["at_limit"], state["winner"]) == (2, "score", None)
    with room.socket() as socket:
        receive(socket)
        state = ok(room.move("o3-m9", 1))
        assert receive(socket)["state"] == state
    assert result(state) == ("adjudication", "blue", ["blue"])
    wait_for(lambda: finished)
    stored = load_game(db, room.created["id"])
    for game in replayed(room.get()), room.record(), stored.game, finished[0].game:
        assert (game.at_limit, game.termination, game.winner) == ("score", "adjudication", "blue")
    assert len(ok(room.server.http.get(f"{room.path}/review"))["plies"]) == 2

    assert ok(room.rematch()).items() >= SCORED.items()
    assert result(ok(room.undo(2))) == (None, None, [])
    assert result(ok(room.move("n1-m5", 3))) == ("adjudication", "red", ["red"])


def test_teams_and_scoring_outlast_a_crash(serve):
    server = serve()
    room = Room(server, *FOUR, fen=PAIRS_NEAR_THE_END.fen(), **SCORED)
    ok(room.move("m5-n1", 0))
    game = room.get()
    server.kill()
    server.start()
    assert room.get() == game
    assert result(ok(room.move("i3-i4", 1))) == ("adjudication", "blue", ["blue"])


def test_scoring_gives_everyone_a_place_under_play_on(server):
    game = Room(server, players=3, rules="play_on", moves=["d1-e5", "k11-i9"], **SCORED).created
    assert result(game) == ("adjudication", "green", ["green", "red", "purple"])


def test_the_limit_is_the_requests_or_the_records_within_the_servers(embed):
    server = embed(max_plies=2)

    def limit(**setup):
        game = Room(server, **setup).created
        return game["max_plies"], game["at_limit"]

    assert limit(at_limit="score") == limit(record=scored_record(9)) == (2, "score")
    assert limit(record=scored_record(1)) == (1, "score")
    assert limit(record=scored_record(1), max_plies=2, at_limit="truncate") == (2, "truncate")
    for body, reason, words in [
        ({"max_plies": 3}, "ply_limit", "limit of 2"),
        ({"max_plies": 1, "moves": ["c2-e8", "o3-m9"]}, "ply_limit", "limit of 1"),
        ({"record": scored_record(9, "c2-e8", "o3-m9")}, "ply_limit", "scored early"),
        ({"max_plies": 0}, "invalid_request", "max_plies"),
        ({"at_limit": "draw"}, "invalid_request", "at_limit"),
        ({"rules": "pairs"}, "invalid_setup", "4 or 6 players"),
        ({"rules": "trios,play_on", "players": 6}, "invalid_setup", "play_on"),
    ]:
        answer = server.http.post("/v1/games", json=body)
        assert refusal(answer) == (422, reason)
        assert words in answer.json()["detail"]


def test_the_server_passes_for_a_finished_partner_and_the_team_wins(server):
    room = Room(server, *FOUR, fen=PAIRS_NEAR_THE_END.fen())
    assert room.created["teams"] == [["red", "blue"], ["yellow", "purple"]]
    for version, move in enumerate(["m5-n1", "i3-i4", "e6-e7", "i7-i8"]):
        state = ok(room.move(move, version))
    assert (state["plies"], state["turn"], state["finished"]) == (5, "yellow", ["red"])
    assert result(state) == (None, None, [])
    assert ok(room.undo(5))["turn"] == "purple"
    for move in "i7-i8", "i4-i3", "e7-d2":
        state = ok(room.move(move, room.get()["version"]))
    assert state["termination"] == "finished"
    assert state["winner"] in ("red", "blue")
    assert room.record().history == replayed(room.get()).history
    assert len(ok(server.http.get(f"{room.path}/review"))["plies"]) == state["plies"]


def test_one_token_holds_a_team_and_keeps_one_in_the_rematch(server):
    computers = dict.fromkeys(["yellow", "blue", "orange"], 1)
    setup = {"players": 6, "rules": "trios", "computers": computers}
    room = Room(server, "red", "green", "purple", **setup, **SCORED)
    ok(room.move("c2-e8", 0))
    assert room.wait_until(lambda state: state["winner"])["termination"] == "adjudication"
    seats = ok(room.rematch())["seats"]
    assert [color for color in seats if seats[color]["kind"] == "human"] == list(computers)


def test_a_computer_takes_a_resigned_seat_until_the_last_of_a_team_resigns(server):
    room = Room(server, players=4, rules="pairs")
    tokens = room.tokens()
    state = ok(room.resign("blue", tokens["blue"]))
    assert (state["termination"], state["seats"]["blue"]["level"]) == (None, 3)
    assert result(ok(room.resign("red", tokens["red"]))) == ("resignation", "yellow", ["yellow"])
    assert replayed(room.get()).conceded_by == room.record().conceded_by == "red"
    twin = Room(server, record=sh.records.dumps(room.record())).get()
    assert result(twin) == ("resignation", "yellow", ["yellow"])


def test_a_record_that_names_only_the_winning_team_keeps_it(server):
    tags = '[Players "4"]\n[Rules "pairs"]\n[Result "red"]\n[Termination "forfeit"]'
    room = Room(server, record=f"{tags}\n\nred")
    assert result(room.get()) == ("forfeit", "red", ["red"])


def test_among_three_teams_computers_play_on(server):
    room = Room(server, "red", "yellow", "purple", players=6, rules="pairs")
    ok(room.resign("yellow"))
    assert ok(room.resign("purple"))["termination"] is None


@sqlite_only
@pytest.mark.parametrize(("players", "word"), [(4, "pairs"), (6, "pairs"), (6, "trios")])
def test_computers_play_for_teams_to_a_result(server, players, word):
    computers = dict.fromkeys(sh.Position.start(players).colors, 1)
    setup = {"players": players, "rules": f"star37,{word}", "computers": computers}
    room = Room(server, **setup, max_plies=120, at_limit="score")
    assert room.wait_until(lambda state: state["termination"])["winner"]
    assert replayed(room.get()).history == room.record().history
