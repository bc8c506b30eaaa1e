"""Clocks, flags, and time that is charged to nobody."""

import pytest

from support.rooms import Room, ok, receive, refusal
from support.server import sql, sqlite_only, wait_for


def times(state):
    return [seat["time_left"] for seat in state["seats"].values()]


def test_clocks_start_with_the_first_move_after_the_seats_are_filled(server):
    room = Room(server, "red", clock={"initial": 1000, "increment": 500})
    state = ok(room.move("c2-e8", 0))
    ok(room.claim("blue", room.token))
    for now in state, room.get():
        assert (now["clock_running"], times(now)) == (False, [1000, 1000])
    state = ok(room.move("o3-m9", 1))
    assert (state["clock_running"], times(state)[1]) == (True, 1000)
    wait_for(lambda: times(room.get())[0] < 999.9)
    red, blue = times(ok(room.move("c1-e7", 2)))
    assert (1400 < red < 1499.9, 900 < blue <= 1000) == (True, True)
    assert times(room.get())[0] == red
    state = ok(room.resign("red"))
    assert (state["clock_running"], times(room.get())) == (False, times(state))


def test_a_flag_falls_unasked_and_is_a_forfeit(server):
    room = Room(server, "red", "blue", clock={"initial": 0.1})
    with room.socket() as socket:
        receive(socket)
        ok(room.move("c2-e8", 0))
        moved, fallen = receive(socket), receive(socket)
    state = fallen["state"]
    assert (moved["event"], fallen["event"], state["version"]) == ("move", "seat", 1)
    assert (state["termination"], state["winner"], times(state)) == ("forfeit", "red", [0.1, 0])
    assert refusal(room.move("o3-m9", 1)) == (422, "game_over")
    assert refusal(room.undo(1)) == (403, "undo_not_allowed")
    assert room.record().termination == "forfeit"


def test_among_three_a_flag_seats_a_computer_which_has_no_clock(server):
    room = Room(server, "red", "green", players=3, computers={"purple": 1}, clock={"initial": 0.1})
    ok(room.move("c2-e8", 0))
    state = room.wait_until(lambda state: state["plies"] >= 3)
    green = state["seats"]["green"]
    assert (green["level"], green["departure"], green["time_left"]) == (3, "forfeit", None)


def test_freeing_a_seat_or_undoing_gives_no_time_back(server):
    room = Room(server, "red", "blue", clock={"initial": 1000})
    ok(room.move("c2-e8", 0))
    wait_for(lambda: times(room.get())[1] < 999.9)
    assert ok(room.free("blue"))["clock_running"]
    ok(room.claim("blue", room.token))
    assert times(ok(room.undo(1)))[1] < 999.9


@sqlite_only
@pytest.mark.parametrize(
    "terms",
    [
        {"clock": {"initial": 0}},
        {"clock": {"increment": 1}},
        {"clock": {"initial": 1, "increment": -1}},
        {"clock": {"initial": 1e300}},
        {"patience": 0},
        {"patience": "120"},
        {"hints": 0},
    ],
)
def test_terms_that_cannot_be(server, terms):
    assert refusal(server.http.post("/v1/games", json=terms)) == (422, "invalid_request")


def test_downtime_is_charged_to_nobody_and_uptime_is_not_given_back(serve, db):
    server = serve()
    room = Room(server, "red", "blue", clock={"initial": 1000})
    patient = Room(server, "red", patience=1000)
    ok(room.move("c2-e8", 0))
    wait_for(lambda: min(sql(db, "SELECT seen - turn_started FROM uptime, games"))[0] > 0.3)
    server.kill()
    # As the database would find it after a day.
    sql(db, "UPDATE uptime SET downtime = downtime - 86400")
    server.start()
    assert 900 < times(room.get())[1] < 999.7
    assert 900 < patient.get()["patience_left"] < 999.7


@pytest.mark.parametrize("seconds", [900, -900])
def test_a_machine_that_sleeps_or_has_its_clock_set_charges_nobody(embed, db, seconds):
    room = Room(embed(), "red", "blue", clock={"initial": 600})
    ok(room.move("c2-e8", 0))
    # The time of day jumps, and the monotonic clock does not.
    sql(db, f"UPDATE uptime SET downtime = downtime - ({seconds})")
    [(jumped,)] = sql(db, "SELECT downtime FROM uptime")
    wait_for(lambda: sql(db, "SELECT downtime FROM uptime") != [(jumped,)])
    assert 500 < times(ok(room.move("o3-m9", 1)))[1] <= 600


def test_a_flag_falls_after_a_restart_with_nobody_asking(embed, db):
    room = Room(server := embed(), "red", "blue", clock={"initial": 1000})
    ok(room.move("c2-e8", 0))
    server.stop()
    sql(db, "UPDATE uptime SET seen = seen + 1001")
    embed()
    wait_for(lambda: sql(db, "SELECT awaits FROM games") == [(None,)])


@sqlite_only
def test_an_idle_server_leaves_its_file_alone(embed, db):
    def wait_for_a_heartbeat():
        # After each one, the server takes over the computers' games that no worker has.
        sql(db, "UPDATE games SET awaits = 'computer', worker = NULL")
        wait_for(lambda: sql(db, "SELECT worker FROM games") != [(None,)])

    Room(embed(), "red")
    wait_for_a_heartbeat(), wait_for_a_heartbeat()
    before = sql(db, "SELECT * FROM uptime")
    wait_for_a_heartbeat(), wait_for_a_heartbeat()
    assert sql(db, "SELECT * FROM uptime") == before
