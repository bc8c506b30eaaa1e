"""What a site plugs in, and what its operator sees."""

import threading
from datetime import UTC, datetime, timedelta

import pytest
from prometheus_client.parser import text_string_to_metric_families
from websockets import ConnectionClosed

import sternhalma as sh
from sternhalma.server import delete_game, list_games, load_game
from support.rooms import PATIENCE, RED_WINS_IN_ONE, Room, ok, receive, refusal
from support.server import sql, sqlite_only, wait_for


def metrics(server):
    families = text_string_to_metric_families(server.http.get("/metrics").text)
    samples = [sample for family in families for sample in family.samples]
    return {
        (one.name.removeprefix("sternhalma_"), *one.labels.values()): one.value for one in samples
    }


def test_each_end_is_delivered_even_if_it_is_undone_or_the_callback_fails(embed, db, caplog):
    calls = []

    def on_finish(stored):
        calls.append(stored)
        if len(calls) == 1:
            raise OSError("the site's own database is down")

    room = Room(embed(on_finish=on_finish), "blue", fen=RED_WINS_IN_ONE, metadata={"table": 4})
    ok(room.claim("red", room.token, name="Ada"))
    ok(room.move("m5-n1", 0))
    ok(room.undo(1))
    ok(room.resign("red"))
    ok(room.rematch())
    wait_for(lambda: len(calls) == 3 and not sql(db, "SELECT * FROM finishes"))
    ends = sorted((one.version, one.game.termination, one.game.winner) for one in calls)
    assert ends == [(1, "finished", "red")] * 2 + [(2, "resignation", "blue")]
    last = max(calls, key=lambda one: one.version)
    assert (last.id, last.metadata) == (room.created["id"], {"table": 4})
    assert (last.names, last.departures) == ({"red": "Ada"}, {"red": "resignation"})
    assert "own database is down" in caplog.text
    assert room.created["id"] not in caplog.text


def test_an_end_is_delivered_across_a_crash(serve, embed, db, tmp_path):
    script, mark = tmp_path / "site.py", tmp_path / "called"
    script.write_text(
        "import pathlib, sys, time\n"
        "from sternhalma.server import Settings, serve\n"
        f"stall = lambda game: (pathlib.Path({str(mark)!r}).touch(), time.sleep(600))\n"
        "serve(Settings(db=sys.argv[4], on_finish=stall), port=0)\n"
    )
    room = Room(server := serve(script=script), "red", fen=RED_WINS_IN_ONE)
    ok(room.move("m5-n1", 0))
    wait_for(mark.exists)
    server.kill()
    assert delete_game(db, room.created["id"])
    sql(db, "UPDATE workers SET seen = seen - 60")
    calls = []
    embed(on_finish=calls.append)
    wait_for(lambda: calls)
    assert (calls[0].id, calls[0].version, calls[0].game.winner) == (room.created["id"], 1, "red")


def test_listing_exporting_and_deleting_beside_a_server(embed, db, tmp_path):
    server = embed()
    won, going = Room(server, "red", fen=RED_WINS_IN_ONE), Room(server, "red", moves=["c2-e8"])
    ok(won.move("m5-n1", 0))
    won_id, going_id = won.created["id"], going.created["id"]

    def ids(**filters):
        return {stored.id for stored in list_games(db, **filters)}

    assert (ids(finished=True), ids(finished=False)) == ({won_id}, {going_id})
    hour = timedelta(hours=1)
    assert ids(since=datetime.now(UTC) - hour) == ids() == {won_id, going_id}
    assert ids(since=datetime.now(UTC) + hour) == set()
    assert sh.records.write(tmp_path / "all.ccn", (one.game for one in list_games(db))) == 2
    assert load_game(db, won_id).game == won.record()
    with going.socket() as socket:
        receive(socket)
        assert [delete_game(db, key) for key in (going_id, going_id, "\0")] == [True, False, False]
        assert refusal(going.claim("blue")) == (404, "no_such_game")
        assert receive(socket)["problem"]["reason"] == "no_such_game"
        with pytest.raises(ConnectionClosed, match="4404"):
            receive(socket)
    assert sql(db, "SELECT game FROM plies") == [(won_id,)]
    with pytest.raises(KeyError):
        load_game(db, going_id)


def test_a_damaged_game_is_named_after_the_others_are_listed(embed, db):
    server = embed()
    damaged, sound = (Room(server).created["id"] for _ in range(2))
    sql(db, f"UPDATE games SET seating = '[', created = 0 WHERE id = '{damaged}'")
    games = list_games(db)
    assert next(games).id == sound
    with pytest.raises(sh.SetupError, match=damaged):
        next(games)


@pytest.mark.parametrize("db", [":memory:", "absent.db"])
def test_listing_creates_no_database(db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(sh.SetupError, match="no database file"):
        list_games(db)


def test_only_old_games_expire_and_only_if_asked(embed, db):
    server = embed()
    old, new = (Room(server, moves=["c2-e8"]).created["id"] for _ in range(2))
    sql(db, "UPDATE games SET changed = changed - 86400")
    sql(db, f"UPDATE games SET changed = 0 WHERE id = '{old}'")
    server.stop()
    with (server := embed()).http as http:
        ok(http.get(f"/v1/games/{old}"))
    server.stop()
    embed(expire_days=1.5)
    wait_for(lambda: sql(db, "SELECT game FROM plies") == [(new,)])


def test_health_and_metrics(server, embed):
    assert ok(server.http.get("/healthz")) == {"status": "ok"}
    assert refusal(server.http.get("/metrics")) == (404, "not_found")
    measured = embed(metrics=True)
    room, _ = Room(measured, "red", fen=RED_WINS_IN_ONE), Room(measured)
    room.move("m5-n1", 0), room.move("m5-n1", 5)
    with room.socket() as socket:
        receive(socket)
        found = metrics(measured)
    counts = {"games_created_total": 2, "games_finished_total": 1, "plies_total": 1}
    for name, count in (counts | {"games_in_play": 1, "sockets": 1, "workers": 1}).items():
        assert found[name,] == count, name
    assert found["requests_total", "POST", "/v1/games/{id}/moves", "409"] == 1
    assert room.created["id"] not in str(found)


@sqlite_only
def test_the_command_takes_a_root_path_and_agents(serve, tmp_path, monkeypatch):
    (tmp_path / "bots.py").write_text("first = lambda batch: batch.action_mask().argmax(axis=1)")
    monkeypatch.chdir(tmp_path)
    server = serve("--root-path", "/play/", "--agent", "First=py:bots:first")
    created = server.http.post("/v1/games", json={})
    assert created.headers["location"] == f"/play/v1/games/{created.json()['id']}"
    assert ok(server.http.get("/openapi.json"))["servers"] == [{"url": "/play"}]
    assert [server.http.get(path).status_code for path in ("/", "/static/index.html")] == [200] * 2
    room = Room(server, computers={"red": "First"})
    room.wait_until(lambda state: state["plies"])
    assert room.record().history[0].move == sh.Position.start().legal_moves()[0]


def first_action(batch):
    return batch.action_mask().argmax(axis=1)


def test_an_agent_plays_by_name_or_for_a_level(embed):
    server = embed(agents={"First": first_action, 2: first_action})
    for choice, name in ("First", "First"), (2, None):
        room = Room(server, computers={"red": choice})
        assert room.wait_until(lambda state: state["plies"])["seats"]["red"]["name"] == name
        assert room.record().history[0].move == sh.Position.start().legal_moves()[0]
    for unknown in "first", "py:os:abort", "2":
        answer = server.http.post("/v1/games", json={"computers": {"red": unknown}})
        assert refusal(answer) == (422, "invalid_request")


@sqlite_only
def test_an_agent_sees_the_plies_and_a_scored_limit(embed):
    def policy(batch):
        seen.append((batch.plies[0], (batch.afterstates()[2].winners >= 0).all()))
        return first_action(batch)

    seen, computers = [], {"red": "net", "blue": "net"}
    room = Room(embed(agents={"net": policy}), computers=computers, max_plies=2, at_limit="score")
    room.wait_until(lambda state: state["termination"])
    assert seen == [(0, False), (1, True)]


@sqlite_only
def test_waiting_games_reach_an_agent_together(embed):
    sizes, gate = [], threading.Event()

    def policy(batch):
        sizes.append(len(batch))
        gate.wait(PATIENCE)
        return first_action(batch)

    server = embed(agents={"net": policy}, max_search_time=PATIENCE)
    rooms = [Room(server, computers={"red": "net"}, players=players) for players in (2, 2, 3, 2, 2)]
    gate.set()
    for room in rooms:
        room.wait_until(lambda state: state["plies"])
    assert sizes == [1, 3, 1]


@sqlite_only
@pytest.mark.parametrize("fault", ["raises", "exits", "illegal", "shape", "hangs"])
def test_the_engine_moves_for_an_agent_that_fails(embed, caplog, fault):
    def policy(batch):
        if fault in ("raises", "exits"):
            raise {"raises": ZeroDivisionError, "exits": SystemExit}[fault]
        if fault == "hangs":
            released.wait(PATIENCE)
        return {"illegal": [0], "shape": None}.get(fault, [0])

    released, seconds = threading.Event(), 0.05 if fault == "hangs" else 5
    server = embed(agents={"net": policy}, max_search_time=seconds, max_plies=2, metrics=True)
    room = Room(server, computers={"red": "net", "blue": "net"})
    room.wait_until(lambda state: state["termination"])
    released.set()
    assert metrics(server)["agent_failures_total",] == 2
    assert "the agent 'net'" in caplog.text


def test_a_stored_name_is_only_ever_a_key_of_the_settings(embed, db):
    room = Room(server := embed(agents={"net": first_action}), "red", computers={"blue": "net"})
    server.stop()
    sql(db, "UPDATE games SET seating = replace(seating, '\"net\"', '\"py:os:abort\"')")
    room = room.through(embed())
    ok(room.move("c2-e8", 0))
    room.wait_until(lambda state: state["plies"] == 2)


@pytest.mark.parametrize("conceded_by", ["green", None])
def test_a_stored_record_blames_only_whom_it_names(embed, db, conceded_by):
    game = sh.Game(3)
    game.concede("green")
    lines = sh.records.dumps(game).splitlines()
    record = "\n".join(line for line in lines if conceded_by or "green" not in line)
    room = Room(embed(), record=record)
    stored = load_game(db, room.created["id"]).game
    assert (stored.termination, stored.conceded_by) == ("resignation", conceded_by)
    assert room.get()["conceded_by"] == conceded_by
