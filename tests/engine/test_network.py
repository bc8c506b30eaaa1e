"""A user's network: its formula, its arrays and its file."""

import copy
import io
import pickle
import zipfile

import numpy as np
import pytest

import sternhalma as sh
from support import cli
from support.networks import arrays_for, midgames, start_of
from support.vectors import DATA

GAMES = [
    (None, 1),
    (None, 2),
    (None, 3),
    ("pairs", 4),
    ("camp15", 2),
    ("anti_block,star73", 2),
    ("play_on,star37", 6),
]


def cost(arrays, position, color, output=0):
    """The manual's formula, with the planes as `color` would observe them."""
    pieces = {each: position.pieces(each) for each in position.colors}
    seen = sh.encoding.observe(sh.Position.from_pieces(pieces, color, position.rules))
    planes = np.stack([seen[0], seen[1:].sum(axis=0)])[: len(seen)].astype(float)
    hidden = np.clip(np.tensordot(planes, arrays["weights"]) + arrays["biases"], 0, 1) ** 2
    direct = np.tensordot(planes, arrays["direct"])
    return hidden @ arrays["outputs"][output] + direct + arrays["offset"]


def lead(arrays, position):
    mover, colors = position.turn, position.colors
    rivals = [color for color in colors if color not in position.team(mover)]
    if not rivals:
        outside = set(position.pieces(mover)) - set(sh.board.target(mover, position.rules))
        return -max(cost(arrays, position, mover), len(outside))
    if len(colors) == 2:
        return cost(arrays, position, rivals[0], 1) - cost(arrays, position, mover)
    if not position.rules.teams:
        return (
            min(cost(arrays, position, each) for each in rivals)
            + 0.5
            - cost(arrays, position, mover)
        )

    def need(color):
        team = position.team(color)
        waits = [(colors.index(each) - colors.index(mover)) % len(colors) for each in team]
        costs = np.array([cost(arrays, position, each) for each in team])
        return np.mean((costs + np.divide(waits, len(colors))) ** 8) ** (1 / 8)

    return min(map(need, rivals)) - need(mover)


@pytest.mark.parametrize(("rules", "players"), GAMES)
def test_evaluate_follows_the_formula(rules, players):
    batch = midgames(rules, players, plies=2 if players == 6 else 14)
    own = sh.Network(**arrays_for(players, 20), rules=rules, players=players)
    for network in own, sh.Network.default(rules, players):
        expected = [100 * lead(network.arrays(), batch.position(i)) for i in range(len(batch))]
        assert np.ptp(expected) > 20
        assert batch.evaluate(network) == pytest.approx(expected, abs=2)
    assert batch.evaluate().tolist() == batch.evaluate(network).tolist()


@pytest.mark.parametrize("rules", [None, "anti_block", "camp15", "diamond49", "star37"])
@pytest.mark.parametrize("players", [1, 2])
def test_a_position_and_its_mirror_image_are_judged_alike(rules, players):
    batch = midgames(rules, players, plies=5)
    images = [batch.position(index).mirror() for index in range(len(batch))]
    assert images != [batch.position(index) for index in range(len(batch))]
    assert sh.Batch.from_positions(images).evaluate().tolist() == batch.evaluate().tolist()


@pytest.mark.parametrize("units", [0, 1, 37, 128])
def test_any_width_is_rounded_to_the_stated_steps(units):
    given = arrays_for(2, units)
    kept = sh.Network(**given).arrays()
    steps = {"weights": 1 / 256, "biases": 1 / 256, "outputs": 0.02, "direct": 0.01, "offset": 0.01}
    for name, step in steps.items():
        assert kept[name].shape == np.shape(given[name])
        assert np.abs(kept[name] - given[name]).max(initial=0) <= 0.501 * step
    assert sh.Network(**kept) == sh.Network(**given) != sh.Network(**given, rules="anti_block")


@pytest.mark.parametrize("players", [2, 3])
def test_plain_distances_are_a_quarter_of_a_move_a_step(players):
    batch = midgames(None, players)
    steps = batch.distances()
    expected = 25 * (steps[:, 1:].min(axis=1) - steps[:, 0]) + 50
    assert (batch.evaluate(sh.Network.from_distances(players=players)) == expected).all()


def test_a_finished_game_scores_as_in_a_search():
    batch = sh.Batch(8, seed=1, max_plies=3, at_limit="score", autoreset=False)
    for _ in range(3):
        batch.step(batch.sample())
    assert batch.evaluate().tolist() == batch.search(depth=1)[1].tolist()
    assert set(np.abs(batch.evaluate())) == {1_000_000}
    assert sh.Batch(1).take([]).evaluate().shape == (0,)


def test_the_engine_searches_by_its_network():
    network, batch = sh.Network(**arrays_for(2, 16)), midgames(None, 2)
    engine, (actions, scores) = (
        sh.Engine(1, network=network),
        batch.search(depth=1, network=network),
    )
    for index in range(len(batch)):
        found = engine.search(position := batch.position(index), depth=1)
        assert (sh.encoding.encode(position, found.move), found.score) == (
            actions[index],
            scores[index],
        )
    assert (scores != batch.search(depth=1)[1]).all()
    batch.step(actions)
    assert (scores == -batch.evaluate(network)).all()


@pytest.mark.parametrize(("rules", "players"), GAMES)
def test_the_default_network_searches_as_no_network_does(rules, players):
    position = midgames(rules, players, plies=2).position(0)
    default, own = sh.Network.default(rules, players), arrays_for(players, 8)
    found = [
        sh.Engine(1, network=network).search(position, depth=3)
        for network in (None, default, sh.Network(**own, rules=rules, players=players))
    ]
    assert found[0] == found[1]
    assert found[0] != found[2] or "star37" in str(rules)  # There it is a race from the start.


@pytest.mark.parametrize(("rules", "players"), GAMES)
@pytest.mark.parametrize("sign", [1, -1])
def test_the_largest_weights_neither_overflow_nor_break_a_game(rules, players, sign, tmp_path):
    start, planes = start_of(rules, players), min(players, 2)
    weights = np.full((planes, 121, 98), np.floor(127 / (start.rules.camp * players)))
    outputs = np.full((2 if players == 2 else 1, 98), 2.54 * sign)
    outputs[1:] = 0
    network = sh.Network(weights, np.zeros(98), outputs, rules=rules, players=players)
    if players == 2:
        assert sh.Batch(1, start=start).evaluate(network).tolist() == [-10_000 * sign]
    network.save(path := tmp_path / "large.npz")
    agent = f"search:nodes=200,network={path}"
    game = sh.simulate(1, agents=agent, start=start, max_plies=12, keep_moves=True).game(0)
    assert game.is_over


def test_a_copy_of_an_engine_keeps_the_network():
    engine, start = sh.Engine(1, network=sh.Network(**arrays_for(2, 4))), sh.Position.start()
    twins = copy.copy(engine), pickle.loads(pickle.dumps(engine))
    expected = engine.search(start, depth=3)
    assert [twin.search(start, depth=3) for twin in twins] == [expected] * 2
    assert repr(engine).endswith("network=<Network of 4 units: 2 players, standard>)")


@pytest.mark.parametrize(("rules", "players"), [("anti_block", 2), (None, 3), (None, 1)])
def test_a_network_for_another_game_is_refused(rules, players):
    network, batch = sh.Network.from_distances(), sh.Batch(2, start=start_of(rules, players))
    engine = sh.Engine(1, network=network)
    for use in (
        lambda: batch.evaluate(network),
        lambda: batch.search(depth=1, network=network),
        lambda: engine.search(batch.position(0), depth=1),
        lambda: engine.analyze(batch.position(0), depth=1),
    ):
        with pytest.raises(
            sh.SetupError, match=f"is for 2 players .standard rules.* has {players} player"
        ):
            use()
    assert engine.search(sh.Position.start(), depth=1).depth == 1


def test_a_path_is_not_a_network():
    for use in sh.Engine, sh.Batch(1).evaluate:
        with pytest.raises(sh.SetupError, match=r"see Network\.load"):
            use(network="mine.npz")


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({"weights": np.zeros((242, 4))}, r"shape \(2, 121, units\)"),
        ({"weights": np.zeros((2, 121, 129))}, "at most 128 units"),
        ({"weights": 0}, r"not \(\)"),
        ({"biases": np.zeros(5)}, r"biases must have the shape \(4,\)"),
        ({"players": 3}, r"outputs must have the shape \(1, 4\)"),
        ({"players": 7}, "players .* 1 to 6"),
        ({"direct": np.zeros(121)}, r"direct must have the shape \(2, 121\)"),
        ({"offset": [1]}, r"offset must have the shape \(\)"),
        ({"biases": [0, 0, np.nan, 0]}, "biases holds a NaN"),
        ({"biases": list("abcd")}, "real numbers"),
        ({"biases": np.zeros(4, complex)}, "real numbers"),
        ({"outputs": np.full((2, 4), -2.6)}, "outputs would overflow: it holds -2.6.*±2.54"),
        ({"offset": 1e308}, "offset would overflow"),
        ({"weights": np.full((2, 121, 4), 6.5)}, r"unit \d could overflow"),
        ({"direct": np.full((2, 121), 13)}, "a cost could overflow"),
    ],
)
def test_bad_arrays_are_refused_as_arguments_and_in_a_file(changes, why, tmp_path):
    arrays = arrays_for(2, 4) | changes
    with pytest.raises(sh.SetupError, match=why):
        sh.Network(**arrays)
    np.savez(tmp_path / "bad.npz", **{"version": 1, "rules": "", "players": 2} | arrays)
    with pytest.raises(sh.SetupError, match=rf"bad\.npz cannot be used as a network: .*{why}"):
        sh.Network.load(tmp_path / "bad.npz")


@pytest.mark.parametrize(("rules", "players"), GAMES)
def test_a_file_and_a_pickle_keep_everything(rules, players, tmp_path):
    network = sh.Network.default(rules, players)
    network.save(tmp_path / "plain name")
    assert [path.name for path in tmp_path.iterdir()] == ["plain name"]
    for twin in sh.Network.load(tmp_path / "plain name"), pickle.loads(pickle.dumps(network)):
        assert (twin, hash(twin)) == (network, hash(network))
        assert (twin.rules, twin.players) == (sh.Rules.parse(rules or ""), players)


def test_the_arrays_that_go_in_and_come_out_are_copies():
    given = arrays_for(2, 4)
    network = sh.Network(**given)
    given["weights"][:] = network.arrays()["weights"][:] = 0
    assert network == sh.Network(**arrays_for(2, 4))


def test_a_file_of_version_1_opens():
    network = sh.Network.load(DATA / "formats" / "network-1.npz")
    assert repr(network) == "<Network of 3 units: 2 players, anti_block>"
    batch = sh.Batch.from_positions([sh.Position.start(2, "anti_block").play("c2-e8")])
    assert batch.evaluate(network).tolist() == [-69]


class Bomb:
    def __reduce__(self):
        return pytest.fail, ("it was unpickled",)


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({"version": 2}, "has format 2, and this release reads up to 1"),
        ({"version": "1"}, "version"),
        ({"version": None}, "needs an array version"),
        ({"players": [2, 2]}, "needs an array players"),
        ({"rules": "chess"}, "chess"),
        ({"rules": np.array(0xFFFF00, np.uint32).view("U1")}, "array rules is damaged"),
        ({"rules": 3}, "rules are text"),
        ({"direct": None}, "has no array direct"),
        ({"second_layer": 0}, "has an array 'second_layer'"),
        ({"biases": np.array([Bomb()])}, "no .npz of plain arrays"),
        ({"weights": np.zeros((2, 121, 1000))}, "more than 1,048,576 bytes"),
    ],
)
def test_a_file_with_other_content_is_refused(changes, why, tmp_path):
    arrays = {"version": 1, "rules": "", "players": 2} | arrays_for(2, 4) | changes
    kept = {name: array for name, array in arrays.items() if array is not None}
    for write in np.savez, np.savez_compressed:
        write(tmp_path / "bad.npz", **kept)
        with pytest.raises(sh.SetupError, match=why):
            sh.Network.load(tmp_path / "bad.npz")


def test_an_array_that_claims_a_huge_shape_is_refused(tmp_path):
    header = {"descr": "<f4", "fortran_order": False, "shape": (2**40,)}
    np.lib.format.write_array_header_1_0(stream := io.BytesIO(), header)
    with zipfile.ZipFile(tmp_path / "huge.npz", "w") as archive:
        archive.writestr("weights.npy", stream.getvalue())
    with pytest.raises(sh.SetupError, match="damaged"):
        sh.Network.load(tmp_path / "huge.npz")


def test_damage_is_refused_or_harmless(tmp_path):
    network, path, refused = sh.Network(**arrays_for(2, 1)), tmp_path / "net.npz", 0
    network.save(path)
    whole = path.read_bytes()
    for at in range(0, len(whole), 29):
        for damaged in whole[:at], whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :]:
            path.write_bytes(damaged)
            try:
                assert sh.Network.load(path) == network
            except sh.SetupError:
                refused += 1
    assert refused > 1.7 * len(whole) / 29


def test_an_engine_without_a_network_needs_no_numpy():
    code = "import sys, sternhalma as sh; sh.Engine(1); print('numpy' in sys.modules)"
    assert cli.python(code) == "False"
