"""Who is named for a game, and what may take a seat or a game from them."""

import shutil

import pytest

import sternhalma as sh
from sternhalma.server import load_game
from support import vectors
from support.rooms import RED_WINS_IN_ONE, Room, bearer, ok, refusal
from support.server import sql, sqlite_only, wait_for

pytestmark = sqlite_only


def seated(server, **setup):
    """A room in which Ada plays red and Bob blue, and their tokens."""
    room = Room(server, **setup)
    claims = room.claim("red", name="Ada"), room.claim("blue", name="Bob")
    return room, *(ok(claim)["token"] for claim in claims)


def stored(room):
    return load_game(room.server.db, room.created["id"])


def test_patience_does_not_apply_while_the_clock_runs(server):
    room, ada, _ = seated(server, clock={"initial": 1800, "increment": 30}, patience=0.01)
    assert ok(room.move("c2-e8", 0, ada))["patience_left"] is None
    wait_for(lambda: room.get()["seats"]["blue"]["time_left"] < 1799.95)
    assert refusal(room.computer("blue", ada)) == (409, "seat_taken")


def test_a_seat_that_patience_took_can_be_taken_back_by_its_holder_alone(server):
    room, ada, bob = seated(server, patience=0.01)
    ok(room.move("c2-e8", 0, ada))
    wait_for(lambda: room.computer("blue", ada).is_success)
    room.wait_until(lambda state: state["plies"] == 2)
    held = server.http.get(f"{room.path}/seats", headers=bearer(bob))
    assert ok(held) == {"colors": [], "former": ["blue"]}
    for other in None, ada:
        assert refusal(room.claim("blue", other)) == (409, "seat_taken")
    assert ok(room.claim("blue", bob)) == {"token": bob, "colors": ["blue"]}
    blue = room.get()["seats"]["blue"]
    assert (blue["kind"], blue["name"], blue["departure"]) == ("human", "Bob", None)
    assert room.record().tags["Blue"] == "Sternhalma level 1, then Bob"
    assert stored(room).departures == {"blue": "patience"}


@pytest.mark.parametrize("how", ["asks", "moves"])
def test_no_clock_runs_in_a_rematch_until_each_has_asked_or_moved(server, how):
    room, ada, bob = seated(server, clock={"initial": 600})
    ok(room.resign("red", ada))
    rematch = room.at(ok(room.rematch(bob))["id"])
    state = ok(rematch.move("c2-e8", 0, bob))
    assert (state["clock_running"], state["seats"]["blue"]["invited"]) == (False, True)
    assert "Blue" not in rematch.record().tags
    if how == "asks":
        assert not ok(room.rematch(ada))["seats"]["blue"]["invited"]
    state = ok(rematch.move("o3-m9", 1, ada))
    assert (state["clock_running"], state["seats"]["blue"]["invited"]) == (True, False)


def test_giving_ones_seat_to_a_computer_is_a_departure(server):
    room, ada, _ = seated(server, fen=RED_WINS_IN_ONE)
    ok(room.computer("red", ada, level=5))
    assert room.wait_until(lambda state: state["termination"])["winner"] == "red"
    assert stored(room).departures == {"red": "withdrawal"}
    assert room.record().tags["Red"] == "Ada, then Sternhalma level 5"


def test_where_hints_are_off_it_is_a_resignation(server):
    room, ada, _ = seated(server, fen=RED_WINS_IN_ONE, clock={"initial": 600}, hints=False)
    state = ok(room.computer("red", ada, level=5))
    assert (state["termination"], state["winner"]) == ("resignation", "blue")
    assert stored(room).departures == {"red": "resignation"}
    three = Room(server, "red", "green", players=3, hints=False)
    green = ok(three.computer("green", level=5))["seats"]["green"]
    assert (green["departure"], green["level"]) == ("resignation", 3)


def test_a_finished_game_stays_as_it_ended(server):
    room, ada, bob = seated(server, fen=RED_WINS_IN_ONE)
    ok(room.move("m5-n1", 0, ada))
    record = room.record()
    assert refusal(room.claim("red", ada, name="Eve")) == (422, "game_over")
    assert ok(room.free("red", ada))["seats"]["red"]["name"] == "Ada"
    assert refusal(room.claim("red", name="Eve")) == (422, "game_over")
    assert (room.record(), stored(room).names) == (record, {"red": "Ada", "blue": "Bob"})
    assert [seat["name"] for seat in ok(room.rematch(bob))["seats"].values()] == ["Bob", None]


def test_the_record_names_each_who_moved_and_nobody_who_only_sat(server):
    room, ada, bob = seated(server)
    ok(room.move("c2-e8", 0, ada)), ok(room.move("o3-m9", 1, bob)), ok(room.free("red", ada))
    ok(room.free("red", ok(room.claim("red", name="Eve"))["token"]))
    ok(room.move("c1-e7", 2, ok(room.claim("red", name="Cy"))["token"]))
    assert (room.record().tags["Red"], stored(room).names["red"]) == ("Ada, then Cy", "Cy")


def test_moving_and_undoing_gains_no_time(server):
    room = Room(server, "red", "blue", clock={"initial": 60, "increment": 10})
    state = ok(room.move("c2-e8", 0))
    for _ in range(5):
        state = ok(room.move("o3-m9", state["version"]))
        state = ok(room.undo(state["version"]))
    assert 30 < state["seats"]["blue"]["time_left"] <= 60


def test_undoing_a_stand_ins_move_takes_no_increment_that_it_never_earned(server):
    room, ada, bob = seated(server, clock={"initial": 1000, "increment": 500}, patience=0.01)
    wait_for(lambda: room.computer("red", bob).is_success)
    room.wait_until(lambda state: state["plies"] == 1)
    ok(room.move("o3-m9", 1, bob))
    room.wait_until(lambda state: state["plies"] == 3)
    ok(room.claim("red", ada))
    ok(room.free("blue", bob))
    ok(room.claim("blue", ada))
    state = ok(room.undo(3, ada))
    assert 900 < state["seats"]["red"]["time_left"] <= 1000
    state = ok(room.move(state["legal_moves"][0]["move"], 4, ada))
    assert 1400 < state["seats"]["red"]["time_left"] <= 1500


def test_the_record_names_the_engine_that_moved_for_an_agent(embed):
    room = Room(embed(agents={"net": lambda batch: 1 / 0}), computers={"red": "net"})
    room.wait_until(lambda state: state["plies"])
    assert room.record().tags["Red"] == "net, then Sternhalma level 3"


@pytest.mark.parametrize("suffix", ["ccn", "jsonl"])
@pytest.mark.parametrize("plies", [1, 2])
def test_a_record_keeps_its_limit(server, tmp_path, suffix, plies):
    game = sh.Game(max_plies=2)
    for move in ["c2-e8", "o3-m9"][:plies]:
        game.play(move)
    sh.records.write(path := tmp_path / f"game.{suffix}", [game])
    loaded = Room(server, record=path.read_text(encoding="utf-8")).get()
    assert (loaded["termination"], loaded["max_plies"]) == (game.termination, 2)


def test_a_resignation_at_the_servers_limit_does_not_become_a_truncation(embed):
    game = sh.Game()
    game.play("c2-e8")
    game.concede("blue")
    answer = embed(max_plies=1).http.post("/v1/games", json={"record": sh.records.dumps(game)})
    assert refusal(answer) == (422, "ply_limit")


def test_seats_that_changed_hands_in_a_database_of_version_2(embed, db):
    shutil.copy(vectors.DATA / "formats" / "server-v2.sqlite", db)
    edits = (
        "json_remove(seating, '$.seats.red.time_left', '$.seats.blue.token'),"
        " '$.seats.red.level', 1, '$.seats.red.departure', 'patience'"
    )
    sql(db, f"UPDATE games SET seating = json_set({edits}) WHERE id = '{'4' * 32}'")
    room = Room(embed()).at("4" * 32)
    ok(room.claim("red", "sample"))
    assert room.get()["seats"]["red"]["time_left"] == 600
    ok(room.move("o3-m9", 1, ok(room.claim("blue", name="Cy"))["token"]))
    tags = room.record().tags
    assert (tags["Red"], tags["Blue"]) == ("Ada, then Sternhalma level 1", "Bob, then Cy")
