"""The client of the server, in Node."""

import json
import re

import pytest

import sternhalma as sh
from support.server import Server
from support.web import ROOT, run

CLIENT = (ROOT / "python/sternhalma/_web/sternhalma-client.js").as_uri()
PRELUDE = """
import { once } from "node:events";
import { Room, ServerError } from %s;
const server = %s;
const until = async (room, holds) => { while (!holds()) await once(room, "change"); };
const refusal = (request) => request.then(() => null, (error) => ({ ...error }));
const print = (value) => console.log(JSON.stringify(value));
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("client") / "games.db") as running:
        yield running


def node(script):
    """What a script prints. It has to end by itself, so closed rooms must leave no timer."""
    has_socket = run("node", "-p", "typeof WebSocket").strip() == "function"
    flags = [] if has_socket or "WebSocket" not in script else ["--experimental-websocket"]
    return run("node", *flags, "--input-type=module", "-e", script)


def printed(server, body):
    lines = node(PRELUDE % (json.dumps(CLIENT), json.dumps(server.url)) + body).splitlines()
    return [json.loads(line) for line in lines]


def test_the_manuals_script_plays_its_game(server):
    manual = (ROOT / "docs" / "client.md").read_text("utf-8")
    script = re.search(r"^```js\n(.*?)^```", manual, re.M | re.S)[1]
    script = script.replace("sternhalma/sternhalma-client.js", CLIENT)
    assert node(script.replace("http://127.0.0.1:8000", server.url)) == "truncated 4\n"


def test_rooms_in_one_process_are_different_players_and_get_each_turn_once(server):
    body = """
        const options = { server, WebSocket };
        const red = await Room.create({ max_plies: 6, clock: { initial: 60 } }, options);
        const [blue, late] = [await Room.open(red.id, options), await Room.open(red.id, options)];
        const turns = [];
        for (const room of [red, blue]) {
          room.addEventListener("turn", () => {
            turns.push(room.game.turn);
            room.play(room.game.legal_moves[0]);
          });
        }
        print([await red.join(), await blue.join(), await late.join(), await red.join()]);
        await until(late, () => late.game.termination);
        print([turns, await late.record(), late.timeLeft("blue") < 60]);
        const next = await Room.open(await red.rematch(), { server, token: red.token });
        print(next.mine);
        for (const room of [red, blue, late, next]) room.close();
    """
    seats, (turns, record, has_used_time), rematch = printed(server, body)
    assert seats == ["red", "blue", None, "red"]
    assert turns == ["red", "blue"] * 3
    assert len(sh.records.loads(record)[0].history) == 6
    assert has_used_time
    assert rematch == ["blue"]


def test_it_catches_up_after_a_lost_socket_and_hands_on_other_messages(server):
    body = """
        const sockets = [];
        class Watched extends WebSocket {
          constructor(url) { super(url); sockets.push(this); }
        }
        const room = await Room.create({}, { server, WebSocket: Watched });
        print(room.send({}));
        await once(room, "open");
        await room.join({ color: "blue" });
        await until(room, () => room.game.seats.blue.online);
        room.addEventListener("message", ({ detail }) => print(detail));
        sockets[0].dispatchEvent(new MessageEvent("message", { data: '{"event": "news"}' }));
        const reopened = once(room, "open");
        sockets[0].close();
        await until(room, () => !room.connected);
        const rival = await Room.open(room.id, { server });
        await rival.join();
        await rival.play("c2-e8");
        await reopened;
        await until(room, () => room.myTurn && room.game.seats.blue.online);
        print([room.connected, room.game.history.map(({ move }) => move), room.send({})]);
        for (const each of [room, rival]) each.close();
    """
    assert printed(server, body) == [False, {"event": "news"}, [True, ["c2-e8"], True]]


def test_lost_requests_and_answers_cost_no_seat_and_repeat_no_move(server):
    body = """
        const faults = new Map([["seats/red", "answer"], ["moves", "request"]]);
        async function flaky(url, request) {
          const route = [...faults.keys()].find((end) => url.pathname.endsWith(end));
          const fault = faults.get(route);
          if (fault === "request") faults.set(route, "answer");
          else faults.delete(route);
          if (fault === "request") return new Response("<h1>Bad gateway</h1>", { status: 502 });
          const response = await fetch(url, request);
          if (fault) throw new TypeError("lost");
          return response;
        }
        const kept = new Map();
        const storage = { getItem: (key) => kept.get(key), setItem: kept.set.bind(kept) };
        const first = await Room.create({}, { server, storage, fetch: flaky });
        await first.join();
        await first.play(["c2", "e8"]);
        print((await refusal(Room.open(first.id, { server, storage, token: "x" }))).reason);
        const room = await Room.open(first.id, { server, storage });
        print([faults.size, room.mine, room.game.version]);
        print(await refusal(room.play("c1-e7")));
        await room.abort();
        print([room.game.termination, await refusal(Room.open("nothing", { server }))]);
        for (const each of [first, room]) each.close();
    """
    error = {"name": "ServerError", "segment": None}
    assert printed(server, body) == [
        "wrong_token",
        [0, ["red"], 1],
        error | {"status": 403, "reason": "not_your_turn"},
        ["aborted", error | {"status": 404, "reason": "no_such_game"}],
    ]


def test_a_bot_outlasts_a_rate_limit_and_an_outage(server):
    body = """
        const wait = setTimeout;
        globalThis.setTimeout = (f, ms, ...rest) => wait(f, rest.length ? ms : ms / 20, ...rest);
        const limit = () => Response.json({ reason: "rate_limit" }, { status: 429 });
        const faults = [limit, ...Array(4).fill(() => Promise.reject(new TypeError("lost")))];
        const flaky = (url, request) =>
          ((url.pathname.endsWith("moves") && faults.shift()) || fetch)(url, request);
        const room = await Room.create({}, { server, fetch: flaky, WebSocket: null });
        room.addEventListener("turn", () => room.play("c2-e8").catch((e) => print(e.reason)));
        await room.join();
        await until(room, () => room.game.plies);
        print(faults.length);
        room.close();
    """
    assert printed(server, body) == ["no_answer", 0]


def test_a_new_token_is_kept_for_every_game_of_the_evening(server):
    body = """
        const kept = new Map();
        const storage = { getItem: (key) => kept.get(key), setItem: kept.set.bind(kept) };
        const rooms = [await Room.create({ computers: { blue: 1 } }, { server, storage })];
        await rooms[0].join();
        for (const index of [0, 1]) {
          await rooms[index].abort();
          rooms.push(await Room.open(await rooms[index].rematch(), { server, storage }));
        }
        const old = rooms[1].token;
        await rooms[1].replaceToken();
        for (const room of rooms) {
          const again = await Room.open(room.id, { server, storage });
          print([again.mine, again.token === old]);
          for (const each of [room, again]) each.close();
        }
    """
    assert printed(server, body) == [[[color], False] for color in ("red", "blue", "red")]
