"""A client for one game on a test server."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from copy import copy

from websockets.sync.client import connect

import sternhalma as sh
from support.holes import forward_move

PATIENCE = 60

# Red wins with m5-n1, and blue is far from its target.
RED_WINS_IN_ONE = sh.Position.from_pieces(
    {"red": ["m5", "q1"], "blue": ["i1", "i9"]}, turn="red"
).fen()


# Red takes the first place with m5-n1, green the second with h2-h1, and purple is far off.
THREE_FOR_PLACES = sh.Position.from_pieces(
    {"red": ["m5"], "green": ["h2"], "purple": ["i5"]}, turn="red", rules="play_on"
)


# Red finishes with m5-n1, and then wins with its partner's e6-d2. The other pair is far off.
PAIRS_NEAR_THE_END = sh.Position.from_pieces(
    {"red": ["m5"], "yellow": ["i3"], "blue": ["e6"], "purple": ["i7"]}, turn="red", rules="pairs"
)


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def ok(response, status=200):
    assert response.status_code == status, response.text
    return response.json()


def refusal(response):
    """The status and reason of a well-formed problem."""
    assert response.headers["content-type"] == "application/problem+json", response.text
    problem = response.json()
    assert problem.keys() == {"type", "title", "status", "detail", "reason", "segment"}
    assert problem["status"] == response.status_code
    return problem["status"], problem["reason"]


def receive(socket):
    return json.loads(socket.recv(PATIENCE))


def race(*calls):
    """The responses of calls that all start at once."""
    gate = threading.Barrier(len(calls))

    def run(call):
        gate.wait()
        return call()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))


def replayed(game):
    """The library's game for the API's, which it has to agree with."""
    start = sh.Position.from_fen(game["start"])
    replay = sh.Game(start=start, max_plies=game["max_plies"], at_limit=game["at_limit"])
    for ply in game["history"]:
        assert replay.play(ply["path"]).color == ply["color"]
    if color := game["conceded_by"]:
        assert game["seats"][color]["departure"] == game["termination"]
        replay.concede(color, game["termination"])
    assert list(replay.places) == game["places"]
    termination = None if game["termination"] == "aborted" else game["termination"]
    assert (replay.position.fen(), replay.termination) == (game["fen"], termination)
    return replay


class Room:
    """Creates a game. `seats` are claimed for one `token`."""

    def __init__(self, server, *seats, **setup):
        self.server = server
        self.created = ok(server.http.post("/v1/games", json=setup), 201)
        self.path = f"/v1/games/{self.created['id']}"
        self.token = None
        for color in seats:
            self.token = ok(self.claim(color, self.token))["token"]

    def claim(self, color, token=None, **body):
        headers = bearer(token) if token else {}
        url = f"{self.path}/seats/{color}"
        return self.server.http.post(url, headers=headers, json=body or None)

    def tokens(self):
        """Claims each free seat for a token of its own."""
        free = [color for color, seat in self.get()["seats"].items() if seat["kind"] == "free"]
        return {color: ok(self.claim(color))["token"] for color in free}

    def through(self, server):
        """The same game, by way of another server of its database."""
        twin = copy(self)
        twin.server = server
        return twin

    def at(self, game_id):
        """Another game, with the same token."""
        other = copy(self)
        other.path = f"/v1/games/{game_id}"
        return other

    def hand_over(self, token=None):
        return self._post("handover", None, token)

    def redeem(self, code):
        return self.server.http.post(f"{self.path}/redeem", json={"code": code})

    def replace_token(self, new=None):
        return self._post("token", new and {"token": new}, None)

    def free(self, color, token=None):
        headers = bearer(token or self.token)
        return self.server.http.delete(f"{self.path}/seats/{color}", headers=headers)

    def resign(self, color, token=None):
        return self._post(f"seats/{color}/resign", None, token)

    def computer(self, color, token=None, level=1):
        return self._post(f"seats/{color}/computer", {"level": level}, token)

    def abort(self, token=None):
        return self._post("abort", None, token)

    def rematch(self, token=None):
        return self._post("rematch", None, token)

    def record(self):
        (game,) = sh.records.loads(self.server.http.get(f"{self.path}/record").text)
        return game

    def get(self):
        return ok(self.server.http.get(self.path))

    def move(self, move, version, token=None):
        return self._post("moves", {"move": move, "version": version}, token)

    def undo(self, version, token=None):
        return self._post("undo", {"version": version}, token)

    def advance(self, state, rng, token=None):
        """Play a move towards the target, and return the new state."""
        move = forward_move(sh.Position.from_fen(state["fen"]), rng)
        return ok(self.move(str(move), state["version"], token))

    @contextmanager
    def socket(self, **options):
        url = f"{self.server.ws_url}{self.path}/events"
        options = {"max_queue": None, "close_timeout": 0.1} | options
        with connect(url, open_timeout=PATIENCE, **options) as socket:
            yield socket

    def wait_until(self, condition):
        """The first state to meet the condition."""
        with self.socket() as socket:
            state = receive(socket)["game"]
            while not condition(state):
                state = receive(socket)["state"]
        return state

    def _post(self, route, body, token):
        headers = bearer(token or self.token) if token or self.token else {}
        return self.server.http.post(f"{self.path}/{route}", json=body, headers=headers)
