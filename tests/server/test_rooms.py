"""Seats, moves, undo and records."""

import random
from functools import partial

import pytest

import sternhalma as sh
from support import vectors
from support.rooms import RED_WINS_IN_ONE, Room, bearer, ok, race, receive, refusal, replayed

FREE = {"kind": "free", "online": False, "invited": False} | dict.fromkeys(
    ["level", "name", "time_left", "departure"]
)
HUMAN, COMPUTER = FREE | {"kind": "human"}, FREE | {"kind": "computer", "online": True}
OPENING = ["c2-e8", "o3-m9", "c1-e7"]


def after_opening(server):
    room = Room(server, "red", "blue")
    for version, move in enumerate(OPENING):
        ok(room.move(move, version))
    return room


def test_a_new_game(server):
    body = {"players": 3, "rules": "long_jumps", "computers": {"green": 2}}
    response = server.http.post("/v1/games", json=body)
    game = ok(response, 201)
    assert ok(server.http.get(response.headers["location"])) == game
    assert game["seats"] == {"red": FREE, "green": COMPUTER | {"level": 2}, "purple": FREE}
    assert (game["version"], game["plies"], game["history"]) == (0, 0, [])
    assert (game["rules"], game["termination"]) == (["long_jumps"], None)
    assert game["start"] == game["fen"] == sh.Position.start(3, "long_jumps").fen()
    assert len(bytes.fromhex(game["id"])) == 16


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ({"players": 5}, "invalid_setup"),
        ({"computers": {"green": 1}}, "invalid_setup"),
        ({"computers": {"pink": 1}}, "invalid_request"),
        ({"computers": {"blue": 0}}, "invalid_request"),
        ({"computers": {"blue": 6}}, "invalid_request"),
        ({"computers": {"blue": True}}, "invalid_request"),
    ],
)
def test_games_that_cannot_be(server, body, reason):
    assert refusal(server.http.post("/v1/games", json=body)) == (422, reason)


@pytest.mark.parametrize("game_id", ["0" * 32, "x", "' OR 1=1 --"])
def test_unknown_games(server, game_id):
    assert refusal(server.http.get(f"/v1/games/{game_id}")) == (404, "no_such_game")


@pytest.mark.parametrize(
    ("players", "rules"),
    [(2, ""), (3, "finish_chains,anti_block"), (4, "anti_block,target_lock"), (6, "anti_block")],
)
def test_whole_games_of_people(server, players, rules):
    room = Room(server, players=players, rules=rules)
    tokens = {color: ok(room.claim(color))["token"] for color in room.created["seats"]}
    state, rng, plies = room.get(), random.Random(1), []
    with room.socket() as socket:
        assert receive(socket) == {"event": "game", "game": state}
        while not state["termination"]:
            state = room.advance(state, rng, tokens[state["turn"]])
            event = receive(socket)
            plies.append(event["ply"])
            assert (event["event"], event["state"]) == ("move", state)
            assert state["version"] == state["plies"] == len(plies)
    game = room.get()
    assert game["history"] == plies
    assert (game["termination"], game["legal_moves"]) == ("finished", [])
    assert game["winner"] == replayed(game).winner
    for token in tokens.values():
        assert refusal(room.move("a1-b1", state["version"], token)) == (422, "game_over")


def test_claiming_seats(server):
    room = Room(server, players=4, computers={"purple": 1})
    first = ok(room.claim("blue"))
    assert first["colors"] == ["blue"]
    both = {"token": first["token"], "colors": ["red", "blue"]}
    assert ok(room.claim("red", first["token"])) == both
    assert ok(room.claim("red", first["token"])) == both
    held = server.http.get(f"{room.path}/seats", headers=bearer(first["token"]))
    assert ok(held) == {"colors": ["red", "blue"]}
    assert refusal(room.claim("red")) == (409, "seat_taken")
    assert refusal(room.claim("purple")) == (409, "seat_taken")
    assert refusal(room.claim("green")) == (404, "no_such_seat")
    assert refusal(room.claim("yellow", "made-up")) == (403, "wrong_token")
    game = room.get()
    assert (game["seats"]["red"], game["seats"]["yellow"], game["version"]) == (HUMAN, FREE, 0)


def test_only_the_seats_token_moves_it(server):
    room, elsewhere = Room(server, "red"), Room(server, "red")
    blue = ok(room.claim("blue"))["token"]
    before = room.get()
    post = partial(server.http.post, f"{room.path}/moves", json={"move": "c2-e8", "version": 0})
    for headers in [{}, {"Authorization": "Bearer"}, {"Authorization": f"Basic {room.token}"}]:
        response = post(headers=headers)
        assert refusal(response) == (401, "missing_token")
        assert response.headers["www-authenticate"] == "Bearer"
    for token in [elsewhere.token, room.token[:-1], room.created["id"]]:
        assert refusal(room.move("c2-e8", 0, token)) == (403, "wrong_token")
    assert refusal(post(headers={"Authorization": "Bearer é".encode()})) == (403, "wrong_token")
    assert refusal(room.move("c2-e8", 0, blue)) == (403, "not_your_turn")
    assert room.get() == before
    ok(room.move("c2-e8", 0))
    assert refusal(room.move("o3-m9", 1)) == (403, "not_your_turn")


def test_refused_moves_change_nothing(server):
    room = Room(server, "red")
    before = room.get()
    assert refusal(room.move("c2-e8", 1)) == (409, "stale_version")
    assert refusal(room.move("c2-e8", 10**40)) == (409, "stale_version")
    assert refusal(room.move("a1-b1", 0)) == (422, "occupied")
    assert refusal(room.move("n1-m5", 0)) == (422, "not_your_piece")
    assert refusal(room.move([], 0)) == (422, "pass_not_forced")
    assert refusal(room.move("e4", 0)) == (422, "invalid_notation")
    assert room.get() == before


@pytest.mark.parametrize("media_type", ["application/json", "application/json; charset=utf-8"])
def test_a_move_is_read_alike_by_the_short_way_and_the_long(server, media_type):
    def post(content, media_type=media_type):
        headers = bearer(room.token) | {"Content-Type": media_type}
        return server.http.post(f"{room.path}/moves", content=content, headers=headers)

    room, good = Room(server, "red"), '{"move": [4, "e8"], "version": 0.0}'
    bad = ["", "[]", good[:-1], good.replace("0.0", "true"), good.replace("{", '{"x": 1, ')]
    for answer in [*map(post, bad), post(good, "text/plain")]:
        assert refusal(answer) == (422, "invalid_request")
    assert refusal(post(good.ljust(70_000))) == (413, "body_limit")
    assert ok(post(good))["version"] == 1


def test_whole_numbers_may_have_a_point(server):
    room = Room(server, "red", players=3.0, computers={"purple": 1.0})
    assert refusal(room.move("c2-e8", 0.5)) == (422, "invalid_request")
    assert ok(room.move([4.0, 17.0], 0.0))["turn"] == "green"


def test_a_retry_plays_nothing(server):
    room = Room(server, "red")
    blue = ok(room.claim("blue"))["token"]
    accepted = ok(room.move("c2-e8", 0))
    assert ok(room.move("c2-e8", 0)) == accepted
    later = ok(room.move("o3-m9", 1, blue))
    assert ok(room.move(["C2", 17], 0)) == later
    for move, token in [("c1-e7", None), ("c2-e6-e8", None), ("?", None), ("c2-e8", blue)]:
        assert refusal(room.move(move, 0, token)) == (409, "stale_version")
    assert room.get()["plies"] == 2


def test_the_path_that_was_played_is_kept(server):
    start = sh.Position.from_pieces({"red": ["i3"], "blue": ["i4", "h4", "h5"]})
    room = Room(server, "red", fen=start.fen())
    assert {"move": "i3-i5", "path": ["i3", "i5"]} in room.created["legal_moves"]
    ok(room.move("i3-g5-i5", 0))
    ok(room.move("i3-i5", 0))
    assert room.get()["history"] == [{"color": "red", "move": "i3-i5", "path": ["i3", "g5", "i5"]}]


def test_a_forced_pass(server):
    fen = next(row["fen"] for row in vectors.load("standard.jsonl") if row["moves"] == ["pass"])
    turn = sh.Position.from_fen(fen).turn
    room = Room(server, turn, fen=fen)
    assert room.created["legal_moves"] == [{"move": "pass", "path": []}]
    assert ok(room.move("pass", 0)) == ok(room.move([], 0))
    assert room.get()["history"] == [{"color": turn, "move": "pass", "path": []}]


@pytest.mark.parametrize("rules", ["", "finish_chains"])
def test_of_racing_moves_exactly_one_is_played(server, rules):
    room = Room(server, "red", "blue", rules=rules)
    for version in range(6):
        moves = [move["move"] for move in room.get()["legal_moves"][:6]]
        responses = race(*(partial(room.move, move, version) for move in moves))
        statuses = [response.status_code for response in responses]
        assert sorted(statuses) == [200, 409, 409, 409, 409, 409]
        history = room.get()["history"]
        assert [ply["move"] for ply in history[version:]] == [moves[statuses.index(200)]]


def test_racing_retries_play_once(server):
    room = Room(server, "red", "blue")
    assert [ok(one)["version"] for one in race(*[partial(room.move, "c2-e8", 0)] * 6)] == [1] * 6


def test_of_racing_claims_exactly_one_gets_the_seat(server):
    responses = race(*[partial(Room(server).claim, "red")] * 6)
    assert sorted(response.status_code for response in responses) == [200] + [409] * 5


def test_a_move_races_an_undo(server):
    room = after_opening(server)
    moved, undone = race(partial(room.move, "q1-m7", 3), partial(room.undo, 3))
    assert sorted([moved.status_code, undone.status_code]) == [200, 409]
    assert room.get()["plies"] == (4 if moved.is_success else 2)


def test_undo_on_one_device(server):
    room = after_opening(server)
    assert refusal(room.undo(2)) == (409, "stale_version")
    states = [ok(room.undo(version)) for version in (3, 4, 5)]
    assert [(state["version"], state["plies"]) for state in states] == [(4, 2), (5, 1), (6, 0)]
    assert states[-1]["legal_moves"] == room.created["legal_moves"]
    assert refusal(room.undo(6)) == (409, "nothing_to_undo")
    assert refusal(room.move(OPENING[0], 0)) == (409, "stale_version")
    assert ok(room.move("d1-e5", 6)) == ok(room.move("d1-e5", 6))


def test_undo_needs_every_human_seat(server):
    room = Room(server, "red")
    ok(room.move("c2-e8", 0))
    assert refusal(room.undo(1)) == (403, "undo_not_allowed")
    blue = ok(room.claim("blue"))["token"]
    assert refusal(room.undo(1, blue)) == (403, "undo_not_allowed")
    assert refusal(room.undo(1, "made-up")) == (403, "wrong_token")
    assert refusal(server.http.post(f"{room.path}/undo", json={"version": 1}))[0] == 401


def test_undo_reopens_a_won_game(server):
    room = Room(server, "red", "blue", fen=RED_WINS_IN_ONE)
    assert ok(room.move("m5-n1", 0))["winner"] == "red"
    state = ok(room.undo(1))
    assert (state["winner"], state["termination"], state["fen"]) == (None, None, RED_WINS_IN_ONE)


def test_the_record_reads_back(server):
    room = after_opening(server)
    response = server.http.get(f"{room.path}/record")
    (game,) = sh.records.loads(response.text)
    assert [str(ply.move) for ply in game.history] == OPENING
    assert ".ccn" in response.headers["content-disposition"]
    assert room.created["id"] not in response.text
