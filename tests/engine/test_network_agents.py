"""`search:nodes=N` and `network=FILE` wherever agents go, and where a file may not be named."""

import io
import pickle
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import sternhalma as sh
from support import cli
from support.networks import arrays_for, midgames

AGENT = "search:depth=1,network=mine.npz"
OTHER_GAME = "the network is for 2 players .* this game has 3 players"


def save(seed, path="mine.npz", players=2):
    sh.Network(**arrays_for(players, 8, seed), players=players).save(path)


@pytest.fixture(autouse=True)
def _mine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(1)


def moves(agents):
    return sh.simulate(2, agents=agents, seed=1, max_plies=10, keep_moves=True).moves.tolist()


def test_more_nodes_play_better():
    report = sh.match.run(["search:nodes=2000", "search:nodes=1"], 6, seed=1)
    assert report.standings[0].wins >= 5


@pytest.mark.parametrize("options", ["nodes=0", "nodes=1.5", "nodes=9,depth=2", "nodes=-1"])
def test_bad_nodes_are_refused(options):
    with pytest.raises(sh.SetupError, match=r"is not an agent: .*nodes"):
        sh.simulate(1, agents=f"search:{options}")


def test_the_agent_plays_by_its_file_as_it_is_now():
    batch, first = midgames(None, 2), moves(AGENT)
    for seed in 2, 3:
        save(seed)
        network, after = sh.Network.load("mine.npz"), batch.take(range(len(batch)))
        after.step(batch.sample(AGENT))
        # The agent picks among moves that are within a twentieth of a move of each other.
        best = batch.search(depth=1, network=network)[1]
        assert -after.evaluate(network) == pytest.approx(best, abs=5)
        assert moves(AGENT) != first
    sh.Network.default().save("mine.npz")
    assert moves(AGENT) == moves("search:depth=1")


def test_the_agent_plays_beside_a_callable():
    def first_action(batch):
        return batch.action_mask().argmax(axis=1)

    assert moves([AGENT, first_action]) != moves(["search:depth=1", first_action])
    assert sh.Batch(1, seed=1).sample([AGENT, first_action]) == sh.Batch(1, seed=1).sample(AGENT)


@pytest.mark.parametrize("file", ["My Net.NPZ", "a,b.npz", "lr=1,depth=2/é,nodes=5.npz"])
@pytest.mark.parametrize(
    "text",
    [
        "search:nodes=50,noise=0.1,network={}",
        " SEARCH : Network = {} , Noise=0.1, nodes = 50",
        "search:noise=1e-1,network={},nodes=50",
    ],
)
def test_a_path_keeps_its_case_its_commas_and_its_spaces(file, text):
    Path(file).parent.mkdir(exist_ok=True)
    save(1, file)
    [agent, _] = sh.simulate(0, agents=text.format(file)).agents
    assert (type(agent), agent) == (str, f"search:nodes=50,noise=0.1,network={file}")


@pytest.mark.parametrize(
    ("text", "error", "why"),
    [
        ("search:network=", sh.SetupError, "takes the name of a file"),
        ("search:network=a\x1b[2J", sh.SetupError, "takes the name of a file"),
        ("search:network=absent.npz", FileNotFoundError, "absent.npz"),
        ("search:network=mine.npz,depth=0", sh.SetupError, "depths run"),
        ("search:network=mine.npz,speed=3", sh.SetupError, "is not an agent"),
        ("greedy:network=mine.npz", sh.SetupError, "is not an agent"),
    ],
)
def test_bad_text_is_refused(text, error, why):
    with pytest.raises(error, match=why):
        sh.simulate(1, agents=text)
    assert why in cli.run("simulate", 1, "--agent", text).refusal()


def test_a_network_for_another_game_is_refused_before_any_move():
    for use in (
        lambda: sh.simulate(1, 3, AGENT),
        lambda: sh.Batch(1, 3).sample(["random", "random", AGENT]),
        lambda: sh.match.run(["greedy", "greedy", AGENT], 3, players=3, out="match.ccn"),
        lambda: sh.datasets.generate("games", 1, 3, AGENT),
        lambda: sh.envs.ChineseCheckersEnv(players=3, opponents=AGENT),
        lambda: sh.envs.ChineseCheckersVectorEnv(2, players=3, opponents=AGENT),
    ):
        with pytest.raises(sh.SetupError, match=OTHER_GAME):
            use()
    assert "is for 2 players" in cli.run("play", "1", "1", AGENT).refusal()
    assert [path.name for path in Path().rglob("*") if path.is_file()] == ["mine.npz"]


def test_commands_take_a_network_for_three():
    save(1, players=3)
    report = cli.run("simulate", 1, "--players", 3, "--agent", AGENT, "--json").json()
    assert [seat["agent"] for seat in report["seats"]] == [AGENT] * 3


def test_ugi_plays_by_the_network_until_the_game_is_another():
    asked = io.BytesIO(b"go depth 1\nsetoption name players value 3\nuginewgame\ngo depth 1\n")
    sh.ugi.serve(asked, answers := io.BytesIO(), agent=AGENT)
    first, refusal, last = answers.getvalue().decode().splitlines()
    assert sh.Position.start().is_legal(first.removeprefix("bestmove "))
    assert re.search(OTHER_GAME, refusal)
    assert last == "bestmove 0000"


def test_a_match_is_resumed_only_with_the_same_weights():
    def run(games, **options):
        return sh.match.run([AGENT, "greedy"], games, seed=1, max_plies=20, **options)

    assert run(2, out="match.ccn").standings[0].name == AGENT
    # So small a change need not alter a move of the stored games.
    arrays = sh.Network.load("mine.npz").arrays()
    sh.Network(**arrays | {"offset": 4}).save("mine.npz")
    with pytest.raises(sh.SetupError, match="has changed: its network has other weights"):
        run(4, out="match.ccn", resume=True)
    save(1)
    run(4, out="match.ccn", resume=True)
    run(4, out="whole.ccn")
    assert Path("match.ccn").read_text() == Path("whole.ccn").read_text()


def test_a_dataset_is_resumed_only_with_the_same_weights():
    def generate(**options):
        return sh.datasets.generate("games", 4, agents=AGENT, seed=1, shard_size=2, **options)

    generate()
    shard = Path("games/games-000001.parquet")
    whole = shard.read_bytes()
    shard.unlink()
    save(2)
    with pytest.raises(sh.datasets.DatasetError, match="its network has other weights"):
        generate()
    save(1)
    with ThreadPoolExecutor(1) as executor:
        # A worker gets the weights, and needs no file.
        generate(executor=executor, progress=lambda *_: Path("mine.npz").unlink(missing_ok=True))
    assert shard.read_bytes() == whole
    assert sh.datasets.summarize("games")["seats"][0]["agent"] == AGENT


def test_a_pickled_environment_has_the_weights_and_opens_no_file():
    env = sh.envs.ChineseCheckersEnv(opponents=AGENT, seat=1)
    pickled = pickle.dumps(env)
    Path("mine.npz").unlink()
    assert b"sternhalma._" not in pickled
    assert (pickle.loads(pickled).reset(seed=1)[0] == env.reset(seed=1)[0]).all()
    plain = sh.envs.ChineseCheckersEnv(opponents="search:depth=1", seat=1)
    assert (plain.reset(seed=1)[0] != env.reset(seed=1)[0]).any()

    state = plain.__getstate__()
    state["learner"]["opponents"] = [AGENT]
    with pytest.raises(sh.SetupError, match="names a file"):
        plain.__setstate__(state)


def test_a_saved_game_may_not_name_a_network():
    assert cli.run("play", AGENT, "1", "--max-plies", 4, "--out", "game.ccn").status == 0
    assert AGENT in Path("game.ccn").read_text()
    assert "may not open a file" in cli.run("play", "--load", "game.ccn").refusal()
