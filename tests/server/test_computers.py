"""Seats that the engine plays."""

import random

import pytest

import sternhalma as sh
from support.rooms import Room, ok, refusal, replayed
from support.server import sqlite_only


def reds_turn(state):
    return state["termination"] or state["turn"] == "red"


def test_a_whole_game_against_the_computer(server):
    room, rng = Room(server, "red", rules="anti_block", computers={"blue": 1}), random.Random(2)
    while not (state := room.wait_until(reds_turn))["termination"]:
        room.advance(state, rng)
    game = room.get()
    assert game["termination"] == "finished"
    (recorded,) = sh.records.loads(server.http.get(f"{room.path}/record").text)
    assert (recorded.history, recorded.winner) == (replayed(game).history, game["winner"])
    assert recorded.tags["Blue"] == "Sternhalma level 1"


@sqlite_only
@pytest.mark.parametrize(("players", "rules"), [(3, "finish_chains"), (6, "long_jumps")])
def test_computers_alone_play_to_the_end(server, players, rules):
    computers = dict.fromkeys(sh.Position.start(players).colors, 1)
    room = Room(server, players=players, rules=rules, computers=computers)
    assert room.wait_until(lambda state: state["termination"])["winner"]
    replayed(room.get())


@sqlite_only
@pytest.mark.parametrize("level", [2, 3, 4, 5])
def test_every_level_opens(server, level):
    room = Room(server, "blue", computers={"red": level})
    assert room.wait_until(lambda state: state["plies"])["turn"] == "blue"
    assert refusal(room.undo(1)) == (409, "nothing_to_undo")


def test_undo_takes_back_the_replies_too(server):
    room = Room(server, "red", players=3, computers={"green": 1, "purple": 1})
    ok(room.move("c2-e8", 0))
    assert room.wait_until(reds_turn)["version"] == 3
    state = ok(room.undo(3))
    assert (state["version"], state["plies"], state["fen"]) == (4, 0, room.created["fen"])


def test_undo_while_the_computer_thinks_drops_its_move(server):
    room = Room(server, "red", computers={"blue": 5})
    ok(room.move("c2-e8", 0))
    # On a stalled machine the reply may come first.
    if room.undo(1).status_code == 409:
        ok(room.undo(2))
    ok(room.move("d1-e5", room.get()["version"]))
    room.wait_until(reds_turn)
    game = room.get()
    assert [ply["color"] for ply in game["history"]] == ["red", "blue"]
    assert replayed(game).history[0].move == sh.Move("d1", "e5")
