"""The signalling of video chat."""

import json
import logging
import pickle
import socket as sockets
from contextlib import ExitStack

import psycopg
import pytest
from websockets import ConnectionClosed

import sternhalma as sh
from sternhalma.server import Settings, User, create_app
from support import cli
from support.postgres import PgBouncer
from support.rooms import Room, ok, receive
from support.server import Embedded, postgres_only, sql, sqlite_only, wait_for

GAME_EVENTS = ("game", "move", "undo", "seat", "rematch")
TURN = "turn:ada:p%40ss@127.0.0.1:3478?transport=tcp"
# It is as long as a signal may be, and longer than two of PostgreSQL's notices.
OFFER = ("v=0\r\nå " * 2048).encode()[:16_384].decode()


class Caller:
    def __init__(self, socket, token, mode):
        self.socket, self.token = socket, token
        self.send(token=token)
        self.send(call=mode)

    def send(self, **message):
        self.socket.send(json.dumps(message, ensure_ascii=False))

    def next(self):
        """The next message that is about the call."""
        while (message := receive(self.socket))["event"] in GAME_EVENTS:
            pass
        return message

    def signal(self, text):
        """The event in which others get this caller's signal."""
        return {"event": "signal", "sender": self.peer, "signal": text}


@pytest.fixture
def enter():
    """`enter(room, token)` is a caller who has been answered, unless `seated` is false."""
    with ExitStack() as opened:

        def enter(room, token, mode="join", *, seated=True, **options):
            caller = Caller(opened.enter_context(room.socket(**options)), token, mode)
            if seated:
                caller.call = caller.next()
                caller.peer = caller.call["you"]
            return caller

        yield enter


def kinds_until_a_move(socket):
    kinds = set()
    while "move" not in kinds:
        kinds.add(receive(socket)["event"])
    return kinds


def test_signals_go_from_seat_to_seat_and_to_nobody_else(server, enter):
    room = Room(server, players=3)
    tokens = room.tokens()
    spectator = enter(room, "a guess", seated=False)
    spectator.send(signal="from a spectator")
    stranger = enter(other := Room(server, "red"), other.token)
    with room.socket() as listener:
        listener.send(json.dumps({"token": tokens["red"]}))
        red, green = enter(room, tokens["red"]), enter(room, tokens["green"])
        purple = enter(room, tokens["purple"], "watch")
        peers = {"red": red.peer, "green": green.peer, "purple": purple.peer}
        assert red.call == {"event": "call", "you": red.peer, "peers": peers, "ice_servers": []}
        assert len({*peers.values(), *tokens.values()}) == 6
        red.send(signal=OFFER, to=green.peer, sender=purple.peer)
        red.send(signal="only for those who have joined", to=purple.peer)
        red.send(signal="to all")
        assert [green.next(), green.next()] == [red.signal(OFFER), red.signal("to all")]
        assert purple.next() == red.signal("to all")
        green.send(signal="answer", to=red.peer)
        assert red.next() == green.signal("answer")
        ok(room.move("c2-e8", 0, tokens["red"]))
        for socket in listener, spectator.socket:
            assert kinds_until_a_move(socket) <= {*GAME_EVENTS}
    ok(other.move("c2-e8", 0))
    assert kinds_until_a_move(stranger.socket) <= {*GAME_EVENTS}


@sqlite_only
@pytest.mark.parametrize("how", ["free", "resign", "computer", "replace_token"])
def test_a_call_ends_with_the_seat(server, enter, how):
    room = Room(server, players=3)
    red, green, purple = (enter(room, token) for token in room.tokens().values())
    room.token = red.token
    ok(room.replace_token() if how == "replace_token" else getattr(room, how)("red"))
    assert red.next() == {"event": "call", "you": None, "peers": {}, "ice_servers": None}
    assert red.peer not in green.next()["peers"].values()
    red.send(signal="still here")
    green.send(signal="to red", to=red.peer)
    assert green.next()["problem"]["reason"] == "no_such_seat"
    green.send(signal="to all")
    assert [purple.next()["event"], purple.next()] == ["call", green.signal("to all")]
    purple.send(signal="the last")
    assert green.next() == purple.signal("the last")
    # Anything for red has been sent by now, and so comes before the answer to a new seat.
    red.send(token=green.token)
    assert red.next()["you"] == green.peer


@sqlite_only
def test_a_logins_call_ends_when_another_device_takes_over(embed, enter):
    room = Room(embed(authorize=lambda access: User(7)), "red")
    first = enter(room, room.token)
    ok(room.claim("red"))
    assert first.next()["you"] is None
    assert first.next()["you"] not in (None, first.peer)


@sqlite_only
def test_a_token_that_is_replaced_in_a_rematch_leaves_the_old_games_call(server, enter):
    room = Room(server, "red")
    red, blue = enter(room, room.token), enter(room, ok(room.claim("blue"))["token"])
    ok(room.abort())
    ok(room.at(ok(room.rematch())["id"]).replace_token())
    assert red.peer not in blue.next()["peers"].values()
    assert [red.next()["you"], red.next()["you"]] == [red.peer, None]


@sqlite_only
def test_a_peer_outlasts_the_end_and_a_rematch_but_not_a_change_of_hands(server, enter):
    room = Room(server)
    red, blue = (enter(room, token) for token in room.tokens().values())
    ok(room.resign("red", red.token))
    red.send(signal="good game")
    assert blue.next() == red.signal("good game")
    rematch = room.at(ok(room.rematch(red.token))["id"])
    again = enter(rematch, blue.token)
    assert again.call["peers"] == {"red": blue.peer, "blue": red.peer}
    ok(rematch.free("blue", red.token))
    ok(rematch.claim("blue"))
    assert again.next()["peers"] == {"red": blue.peer}
    assert again.next()["peers"]["blue"] not in (red.peer, blue.peer)


@sqlite_only
def test_a_bad_signal_is_dropped_and_its_sender_told_why(server, enter):
    room = Room(server)
    tokens = room.tokens()
    red, blue = enter(room, tokens["red"]), enter(room, tokens["blue"], "watch")
    for caller, message, words in [
        (blue, {"signal": "too soon"}, "join"),
        (red, {"signal": OFFER + "!"}, "limit of 16384 bytes"),
        (red, {"signal": {"type": "offer"}}, "must be a string"),
        (red, {"signal": "hello", "to": ["blue"]}, "one of the call's peers"),
    ]:
        caller.send(**message)
        answer = caller.next()
        assert answer["event"] == "dropped"
        assert words in answer["problem"]["detail"]
    red.send(signal="good")
    assert blue.next() == red.signal("good")
    red.send(signal=OFFER * 2)
    with pytest.raises(ConnectionClosed, match="1009"):
        red.next()


@sqlite_only
def test_the_sockets_of_a_seat_share_its_rate(server, enter):
    room = Room(server, "red")
    first, second = enter(room, room.token), enter(room, room.token)
    blue = enter(room, ok(room.claim("blue"))["token"])
    # Each of these sockets alone would be within a burst.
    for caller in first, second:
        assert caller.next()["peers"]["blue"] == blue.peer
        for _ in range(17):
            caller.send(signal=OFFER, to=blue.peer)
        if caller is first:
            assert [blue.next() for _ in range(17)] == [first.signal(OFFER)] * 17
    assert second.next()["problem"]["reason"] == "rate_limit"
    ok(room.move("c2-e8", 0))
    assert "move" in kinds_until_a_move(second.socket)


@sqlite_only
def test_signals_cannot_cost_a_slow_player_the_game(server, enter):
    room = Room(server, players=4)
    token, *others = room.tokens().values()
    narrow = sockets.socket()
    narrow.setsockopt(sockets.SOL_SOCKET, sockets.SO_RCVBUF, 32_768)
    narrow.connect(("127.0.0.1", server.port))
    slow, witness = enter(room, token, sock=narrow, max_queue=1), enter(room, token, "watch")
    for caller in [enter(room, other) for other in others]:
        for _ in range(290):
            caller.send(signal="x" * 999, to=slow.peer)
        caller.send(signal="done")
        assert witness.next() == caller.signal("done")
    ok(room.move("c2-e8", 0, token))
    assert {"signal", "move"} <= kinds_until_a_move(slow.socket)


@sqlite_only
def test_ice_servers_go_only_to_a_seat_that_joins(embed, enter):
    room = Room(embed(ice_servers=["stun:[::1]", TURN]), "red")
    spectator = enter(room, "a guess", seated=False)
    assert enter(room, room.token, "watch").call["ice_servers"] is None
    assert enter(room, room.token).call["ice_servers"] == [
        {"urls": "stun:[::1]"},
        {"urls": "turn:127.0.0.1:3478?transport=tcp", "username": "ada", "credential": "p@ss"},
    ]
    ok(room.move("c2-e8", 0))
    assert kinds_until_a_move(spectator.socket) <= {*GAME_EVENTS}


def test_an_ice_server_is_checked_and_its_password_never_shown():
    settings = Settings(ice_servers=TURN)
    assert pickle.loads(pickle.dumps(settings)).ice_servers == (TURN,)
    assert "ice_servers=('turn:127.0.0.1:3478?transport=tcp',)" in repr(settings)
    for bad in "turn:[::1]", "stun:a:secret@[::1]", "turn:a:se@cret@[::1]", "stun:[::1]:99999", 3:
        with pytest.raises(sh.SetupError, match="stun:HOST") as error:
            Settings(ice_servers=[bad])
        assert "cret" not in str(error.value)
    assert "stun:HOST" in cli.run("serve", "--ice-server", "http://127.0.0.1").refusal()


def serving(db):
    return Embedded(create_app(Settings(db=db, rate_limit=0)))


@pytest.mark.parametrize("pooling", [None, "session", "transaction"])
def test_signals_cross_workers_and_are_kept_nowhere(postgres, pooling, enter, caplog):
    caplog.set_level(logging.DEBUG, "sternhalma")
    db = postgres.new_database("TEMPLATE template0 ENCODING 'LATIN1'")
    with ExitStack() as running:
        url = running.enter_context(PgBouncer(postgres, db, pooling, 4)).url if pooling else db
        here = Room(running.enter_context(serving(url)))
        there, tokens = here.through(running.enter_context(serving(url))), here.tokens()
        red, blue = enter(here, tokens["red"]), enter(there, tokens["blue"])
        texts = [OFFER, "😀 twice", "😀 twice", "x" * 16_000, ""]
        for text in texts:
            red.send(signal=text, to=blue.peer)
        assert [blue.next() for _ in texts] == [*map(red.signal, texts)]
        blue.send(signal="a=candidate")
        assert red.next() == blue.signal("a=candidate")
        ok(there.free("blue", blue.token))
        red.send(signal="too late")
        assert blue.next()["you"] is None
        assert red.next()["peers"] == {"red": red.peer}
        stored = postgres.client("pg_dump", db).stdout.decode("latin-1")
        assert here.created["id"] in stored
        kept = stored + caplog.text + (postgres.folder / "log").read_text("latin-1")
        assert [word for word in ("v=0", "twice", "a=candidate", red.token) if word in kept] == []


@postgres_only
def test_signals_flow_again_after_the_listener_is_cut(embed, db, enter):
    here = Room(embed())
    there, tokens = here.through(embed()), here.tokens()
    red, blue = enter(here, tokens["red"]), enter(there, tokens["blue"])
    listeners = "pg_stat_activity WHERE datname = current_database() AND query LIKE 'LISTEN%'"
    cut = sql(db, f"SELECT pid, pg_terminate_backend(pid) FROM {listeners}")
    assert len(cut) == 2
    wait_for(lambda: len({*sql(db, f"SELECT pid, true FROM {listeners}")} - {*cut}) == 2)
    red.send(signal="again")
    assert blue.next() == red.signal("again")


def test_a_call_gives_a_small_pool_its_connection_back_clean(postgres, enter):
    db = postgres.new_database()
    with PgBouncer(postgres, db, "transaction", 1) as pooler, serving(pooler.url) as server:
        room = Room(server, "red")
        enter(room, room.token)
        ok(room.move("c2-e8", 0))
        with psycopg.connect(pooler.url, autocommit=True) as site:
            assert site.execute("SELECT * FROM pg_listening_channels()").fetchall() == []
