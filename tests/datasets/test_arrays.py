"""Training arrays, against the games replayed ply by ply."""

import numpy as np
import pytest

import sternhalma as sh
from sternhalma import datasets
from sternhalma.datasets import _arrays
from support.datasets import varied_games
from support.episodes import legal_actions, view


def expected_rows(games, first_game=0):
    for number, game in enumerate(games, first_game):
        colors = game.start.colors
        for played, (position, ply) in enumerate(zip(game.positions, game.history, strict=False)):
            seat, outcome = colors.index(ply.color), 0
            if game.winner:
                outcome = 1 if game.winner == ply.color else np.float32(-1 / (len(colors) - 1))
            action = sh.encoding.encode(position, ply.move)
            seen = view(position, seat).tobytes(), legal_actions(position)
            yield *seen, action, outcome, seat, number, played, len(game.history) - played, position


def found_rows(batches):
    for batch in batches:
        positions = map(batch.batch().position, range(len(batch)))
        rest = batch.action, batch.outcome, batch.turn, batch.game
        rest += batch.ply, batch.plies_left, positions
        for planes, mask, *values in zip(batch.observation, batch.mask, *rest, strict=True):
            yield planes.tobytes(), np.flatnonzero(mask).tolist(), *values


@pytest.mark.parametrize(("players", "games", "max_plies"), [(2, 25, 115), (4, 2, 1000)])
def test_each_ply_is_a_row(tmp_path, players, games, max_plies):
    datasets.generate(
        tmp_path, games, players, seed=1, max_plies=max_plies, first_game=9, shard_size=22
    )
    expected = list(expected_rows(datasets.read(tmp_path), first_game=9))
    assert list(found_rows(datasets.read_arrays(tmp_path, 100))) == expected
    assert {row[3] for row in expected} == ({1, -1, 0} if players == 2 else {1, np.float32(-1 / 3)})


@pytest.mark.parametrize("batch_size", [1, 7, 20, 30, 4096])
def test_batches_are_full_across_games_and_shards(tmp_path, batch_size):
    datasets.generate(tmp_path, 6, 3, seed=1, max_plies=10, shard_size=2)
    batches = list(datasets.read_arrays(tmp_path, batch_size))
    full, rest = divmod(60, batch_size)
    assert [len(batch) for batch in batches] == [batch_size] * full + [rest] * bool(rest)
    rows = len(batches[0])
    arrays = {name: array for name, array in vars(batches[0]).items() if name[0] != "_"}
    assert {name: (array.dtype, array.shape) for name, array in arrays.items()} == {
        "observation": (np.uint8, (rows, 3, 121)),
        "mask": (bool, (rows, 1211)),
        "action": (np.int64, (rows,)),
        "outcome": (np.float32, (rows,)),
        "turn": (np.int8, (rows,)),
        "game": (np.int64, (rows,)),
        "ply": (np.int32, (rows,)),
        "plies_left": (np.int32, (rows,)),
    }


@pytest.mark.parametrize(("players", "rules"), [(2, "star73"), (3, "play_on,star73")])
def test_a_long_game_is_replayed_in_parts_with_the_same_rows(tmp_path, monkeypatch, players, rules):
    datasets.generate(tmp_path, 4, players, seed=1, rules=f"anti_block,{rules}", max_plies=300)
    whole, sizes = list(found_rows(datasets.read_arrays(tmp_path))), []
    assert len({row[3] for row in whole}) >= players
    games = datasets.read(tmp_path)
    assert [row[-1] for row in whole] == [each for game in games for each in game.positions[:-1]]

    def replay(start, offsets, *rest):
        sizes.append(offsets[-1])
        return sh._native.replay(start, offsets, *rest)

    monkeypatch.setattr(_arrays, "_PLIES_PER_REPLAY", 16)
    monkeypatch.setattr(_arrays, "replay", replay)
    assert list(found_rows(datasets.read_arrays(tmp_path))) == whole
    assert max(sizes) <= 16


def test_games_of_mixed_starts_and_seatings(tmp_path):
    datasets.write(tmp_path, varied_games())
    batches = list(datasets.read_arrays(tmp_path))
    assert [batch.observation.shape for batch in batches] == [
        (7, 2, 121),
        (2, 2, 121),
        (1, 2, 121),
        (1, 6, 121),
    ]
    assert list(found_rows(batches)) == list(expected_rows(varied_games()))


@pytest.mark.parametrize("batch_size", [0, 10**12, 1.5, None])
def test_a_bad_batch_size_is_refused_at_once(tmp_path, batch_size):
    with pytest.raises(sh.SetupError, match="batch_size"):
        datasets.read_arrays(tmp_path, batch_size)


def test_sparse_moves_are_those_of_a_batch(tmp_path):
    long_game = sh.simulate(1, seed=1, rules="camp15", max_plies=60, keep_moves=True).game(0)
    games = [*varied_games(), long_game]
    datasets.write(tmp_path, games)
    positions = (p for game in games for p, _ in zip(game.positions, game.history, strict=False))
    for examples in datasets.read_arrays(tmp_path, 7):
        offsets, *columns = examples.legal_moves()
        assert {array.dtype for array in (offsets, *columns)} == {np.dtype(np.int64)}
        assert (len(offsets), offsets[0]) == (len(examples) + 1, 0)
        for row in range(len(examples)):
            _, *expected = sh.Batch.from_positions([next(positions)]).legal_moves()
            assert np.array_equal(np.array(columns)[:, offsets[row] : offsets[row + 1]], expected)
    assert next(positions, None) is None
