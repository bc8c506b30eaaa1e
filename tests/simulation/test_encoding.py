import numpy as np
import pytest

import sternhalma as sh
from sternhalma import encoding
from support import vectors, views
from support.views import moves_by_action

POSITIONS = [sh.Position.from_fen(row["fen"]) for row in vectors.load("standard.jsonl")]
DUELS = [position for position in POSITIONS if position.colors == ("red", "blue")]
VARIANTS = [sh.Position.from_fen(row["fen"]) for row in vectors.load("variants.jsonl")]
VARIANT_DUELS = [position for position in VARIANTS if position.colors == ("red", "blue")]
FIFTEEN = [position for position in VARIANT_DUELS if str(position.rules) == "camp15"]
REFLECTED = [views.nearest(-point.conjugate()) for point in views.POINTS]


def reflected(position):
    pieces = {c: [REFLECTED[hole] for hole in position.pieces(c)] for c in position.colors}
    return sh.Position.from_pieces(pieces, position.turn, position.rules)


def test_every_color_sees_its_home_on_top():
    assert {position.turn for position in POSITIONS} >= set(sh.Color) - {"orange"}
    for position in [*POSITIONS, sh.Position.from_fen(POSITIONS[-1].fen()[:-1] + "O")]:
        assert np.array_equal(encoding.observe(position), views.observation(position))
        for action, move in moves_by_action(position).items():
            assert encoding.encode(position, move) == action
            assert encoding.decode(position, action) == move


def test_legal_actions_are_in_the_order_of_the_moves():
    won = sh.simulate(1, seed=1, keep_moves=True).game(0).position
    for position in [*POSITIONS, *VARIANTS, won, sh.Position.start(6).play("c2-e8")]:
        actions, by_action = encoding.legal_actions(position), moves_by_action(position)
        assert actions.dtype == np.int64
        assert [by_action[action] for action in actions] == position.legal_moves()
    with pytest.raises(sh.SetupError, match="Position"):
        encoding.legal_actions(sh.Game())


def test_only_legal_moves_are_coded():
    start = sh.Position.start()
    for refused in (lambda: encoding.encode(start, "a1-i5"), lambda: encoding.decode(start, 60)):
        with pytest.raises(sh.IllegalMoveError, match="a1-i5"):
            refused()
    with pytest.raises(sh.SetupError, match="action must be"):
        encoding.decode(start, 1211)


def test_the_grid_keeps_neighbors_within_a_window():
    grids = encoding.to_grid(np.eye(121, dtype=np.float32))
    assert (grids.shape, grids.dtype, grids.sum(axis=0).max()) == ((121, 17, 17), np.float32, 1)
    cells = np.argwhere(grids)[:, 1:]
    assert cells[60].tolist() == [8, 8]
    for hole in sh.board.HOLES:
        assert np.abs(cells[list(sh.board.neighbors(hole))] - cells[hole]).max() == 1


def test_a_position_mirrors_its_pieces_and_keeps_the_rest():
    won = sh.simulate(1, seed=1, rules="play_on", keep_moves=True).game(0).position
    for position in [
        *DUELS,
        *VARIANT_DUELS,
        won,
        sh.Position.from_pieces({"blue": ["e1"]}, "blue"),
    ]:
        twin = position.mirror()
        assert twin.fen().split()[0] == reflected(position).fen().split()[0]
        assert twin.fen().split()[1:] == position.fen().split()[1:]
        assert (twin.winner, twin.mirror()) == (position.winner, position)
        assert twin.legal_moves() == sh.Position.from_fen(twin.fen()).legal_moves()
        assert twin.count_moves() == position.count_moves()
    with pytest.raises(sh.SetupError, match="for red and blue, not for green"):
        sh.Position.start(3).mirror()


def test_the_mirror_reflects_observations_and_actions_together():
    for position in filter(sh.Position.count_moves, DUELS + VARIANT_DUELS):
        moves, twin = moves_by_action(position), reflected(position)
        observations = np.stack([encoding.observe(position)] * len(moves))
        planes, actions = encoding.mirror(observations, list(moves))
        assert (planes == encoding.observe(twin)).all()
        expected = [sh.Move(REFLECTED[m.origin], REFLECTED[m.destination]) for m in moves.values()]
        assert [encoding.decode(twin, action) for action in actions] == expected


@pytest.mark.parametrize("duels", [DUELS, FIFTEEN], ids=["ten", "fifteen"])
def test_the_mirror_takes_masks_and_single_observations(duels):
    batch, twins = sh.Batch.from_positions(duels), sh.Batch.from_positions(map(reflected, duels))
    assert np.array_equal(
        encoding.mirror(batch.observe(), batch.action_mask())[1], twins.action_mask()
    )
    assert encoding.mirror(batch.observe()[0], 1210)[1] == 1210


@pytest.mark.parametrize(
    ("shape", "actions", "named"),
    [
        ((1, 3, 121), [0], "turn order"),
        ((1, 2, 120), [0], "shape"),
        ((1, 2, 121), [0, 0], "shape"),
        ((1, 2, 121), [0.0], "integers"),
        ((1, 2, 121), [1211], "out of range"),
    ],
)
def test_the_mirror_refuses(shape, actions, named):
    with pytest.raises(sh.SetupError, match=named):
        encoding.mirror(np.ones(shape, np.uint8), actions)


@pytest.mark.parametrize(
    ("function", "arguments"),
    [(encoding.observe, []), (encoding.encode, ["c2-e8"]), (encoding.decode, [501])],
)
def test_a_game_is_not_a_position(function, arguments):
    with pytest.raises(sh.SetupError, match=r"game\.position"):
        function(sh.Game(), *arguments)


@pytest.mark.parametrize("rules", ["", "camp15", "camp3"])
@pytest.mark.parametrize("dtype", [bool, "f2", ">f4", "f8", "i4", complex, object, "U4"])
def test_a_dense_mirror_moves_each_value_to_its_mirrored_action(rules, dtype):
    batch = sh.Batch(6, seed=1, rules=rules)
    for _ in range(15):
        batch.step(batch.sample())
    observations, mask = batch.observe(), batch.action_mask()
    values = np.asfortranarray(np.random.default_rng(1).integers(4, size=mask.shape).astype(dtype))
    _, mirrored = sh.encoding.mirror(observations, values)
    rows, actions = mask.nonzero()
    _, targets = sh.encoding.mirror(observations[rows], actions)
    assert mirrored.dtype == values.dtype
    assert (mirrored[rows, targets] == values[rows, actions]).all()
    assert (sh.encoding.mirror(observations[2], values[2])[1] == mirrored[2]).all()
    assert sh.encoding.mirror(observations[:0], values[:0])[1].shape == (0, mask.shape[1])
