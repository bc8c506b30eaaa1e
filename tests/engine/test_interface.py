"""Limits, listeners, errors, threads and processes."""

import copy
import os
import pickle
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest

import sternhalma as sh
from support.vectors import DATA

START = sh.Position.start()
SOLITAIRE = sh.Position.from_fen("R/RR/RRR/RRRR/13/12/11/10/9/10/11/12/13/4/3/2/1 R")
POSITIONS = [START, sh.Position.start(3), SOLITAIRE]
every_search = pytest.mark.parametrize("position", POSITIONS, ids=["duel", "crowd", "race"])


@every_search
@pytest.mark.parametrize("limits", [{"depth": 4}, {"nodes": 20_000}], ids=str)
def test_a_fresh_or_cleared_engine_is_deterministic(position, limits):
    engine = sh.Engine()
    expected = engine.search(position, **limits)
    engine.search(position, nodes=50_000)
    engine.clear()
    assert engine.search(position, **limits) == expected == sh.Engine().search(position, **limits)


def test_the_result_depends_on_the_position_and_not_on_its_history():
    game = sh.simulate(1, agents="greedy", seed=1, max_plies=30, keep_moves=True).game(0)
    reread = sh.Position.from_fen(game.position.fen())
    assert sh.Engine().search(game.position, depth=5) == sh.Engine().search(reread, depth=5)


def test_both_kernels_give_the_same_results():
    code = (
        "import sternhalma as sh\n"
        f"for fen in {[position.fen() for position in POSITIONS]}:\n"
        "    print(sh.Engine().search(sh.Position.from_fen(fen), nodes=20_000))"
    )
    environment = {**os.environ, "STERNHALMA_KERNEL": "portable"}
    portable = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert portable.splitlines() == [str(sh.Engine().search(p, nodes=20_000)) for p in POSITIONS]


@every_search
def test_depth_and_node_limits_are_kept(position):
    seen = []
    result = sh.Engine().search(position, depth=4, on_depth=seen.append)
    assert [each.depth for each in seen] == [1, 2, 3, 4]
    assert seen[-1] == result
    assert 5000 <= sh.Engine().search(position, nodes=5000).nodes <= 5500


def test_a_level_depends_only_on_the_position_and_the_seed():
    engine = sh.Engine()
    expected = engine.search(START, level=4, seed=7)
    assert engine.search(START, level=4, seed=7) == expected
    assert len({engine.search(START, level=1, seed=seed).move for seed in range(30)}) > 4
    assert len({engine.search(START, level=1).move for _ in range(60)}) > 1
    assert engine.search(START, level=5, depth=2).depth == 2


@every_search
def test_stop_returns_the_best_move_so_far(position):
    stop = threading.Event()
    result = sh.Engine(threads=2).search(
        position, depth=64, stop=stop, on_depth=lambda result: result.depth == 5 and stop.set()
    )
    assert position.is_legal(result.move)
    assert result.depth >= 5
    assert sh.Engine().search(position, depth=64, stop=stop).depth == 1


def test_a_listener_that_raises_ends_the_search_and_leaves_the_engine_usable():
    engine = sh.Engine()
    with pytest.raises(ZeroDivisionError):
        engine.search(START, depth=64, on_depth=lambda result: 1 / 0)
    assert engine.search(START, depth=2).depth == 2


def test_ctrl_c_ends_a_search_while_other_threads_run():
    started = threading.Event()
    interrupter = threading.Thread(
        target=lambda: started.wait(30) and signal.raise_signal(signal.SIGINT)
    )
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    interrupter.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            sh.Engine().search(START, depth=64, on_depth=lambda _: started.set())
    finally:
        interrupter.join()
        signal.signal(signal.SIGINT, previous)


def test_a_busy_engine_refuses_more_work():
    engine = sh.Engine()
    for meddle in (lambda _: engine.search(START, depth=1), lambda _: engine.clear()):
        with pytest.raises(sh.SetupError, match="busy"):
            engine.search(START, depth=1, on_depth=meddle)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_an_engine_works_in_a_child_that_was_forked_during_its_search():
    engine, statuses = sh.Engine(hash_mb=1, threads=2), []

    def fork(_):
        if (child := os.fork()) == 0:
            try:
                os._exit(engine.search(START, depth=6).depth)
            finally:
                os._exit(1)
        statuses.append(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))

    engine.search(START, depth=1, on_depth=fork)
    assert statuses == [6]


def test_engines_and_results_survive_copy_and_pickle():
    engine = sh.Engine(hash_mb=2)
    result = engine.search(START, depth=np.int64(3))
    assert pickle.loads(pickle.dumps(result)) == result
    for twin in (copy.deepcopy(engine), pickle.loads(pickle.dumps(engine))):
        assert repr(twin) == "Engine(hash_mb=2, threads=1)"
        assert twin.search(START, depth=3) == result


def test_pickles_of_the_first_release_open():
    engine, result = pickle.loads((DATA / "formats" / "engine-v1.pkl").read_bytes())
    move = sh.Move.parse("d1-e5")
    assert repr(engine) == "Engine(hash_mb=2, threads=3)"
    assert (result, result.time) == (sh.SearchResult(move, 50, 1, 14, (move,), None, 0), 0.25)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("depth", value) for value in (0, -1, 65, 2.5, True, "3")),
        *(("nodes", value) for value in (0, -1, 2**64)),
        *(("time", value) for value in (0, -1, 1e30, 10**400, float("nan"), "1", True)),
        *(("level", value) for value in (0, 6)),
        ("seed", -1),
        ("stop", True),
        ("on_depth", 3),
    ],
    ids=lambda value: str(value)[:10],
)
def test_an_absurd_limit_is_named(name, value):
    with pytest.raises(sh.SetupError, match=f"^{name} "):
        sh.Engine(hash_mb=1).search(START, **{name: value})


@pytest.mark.parametrize("name", ["hash_mb", "threads"])
@pytest.mark.parametrize("value", [0, -1, 10**9, 1.5])
def test_an_absurd_setting_is_named(name, value):
    with pytest.raises(sh.SetupError, match=f"^{name} must"):
        sh.Engine(**{name: value})


def test_finished_games_and_other_things_are_refused():
    resigned, truncated = sh.Game(), sh.Game(max_plies=1)
    resigned.concede("red")
    truncated.play("d1-e5")
    for finished in (resigned, truncated, sh.Position.from_pieces({"red": ["q1"]})):
        with pytest.raises(sh.IllegalMoveError, match="the game is over") as caught:
            sh.Engine().search(finished)
        assert caught.value.reason == "game_over"
    with pytest.raises(sh.SetupError, match="Position or a Game"):
        sh.Engine().search(START.fen())


@pytest.mark.parametrize("players", [2, 3])
def test_an_agents_games_differ_and_depend_only_on_their_number(players):
    def paths(count, **settings):
        agents = ["search:depth=3", *["search:level=3"] * (players - 1)]
        result = sh.simulate(count, players=players, agents=agents, keep_moves=True, **settings)
        return [result.game(index).history for index in range(count)]

    together = paths(4, seed=5, threads=1)
    assert len(set(together)) == 4
    assert paths(2, seed=5, first_game=2, threads=2) == together[2:]


@pytest.mark.parametrize("agent", ["search", "search:depth=2", "search:time=0.001"])
def test_a_batch_samples_legal_search_moves(agent):
    batch = sh.Batch(3, seed=1)
    assert batch.action_mask()[np.arange(3), batch.sample(agent)].all()


@pytest.mark.parametrize("setting", ["level=0", "level=6", "depth=65", "time=0", "time=nan", "x=1"])
def test_an_absurd_agent_is_refused(setting):
    with pytest.raises(sh.SetupError, match="is not an agent"):
        sh.simulate(1, agents=f"search:{setting}")
