"""What writing and reading datasets cost, and the vector environment beside Gymnasium's own."""

import shutil

import gymnasium

import sternhalma as sh
from sternhalma import datasets

ENV_ID = "sternhalma.envs:sternhalma/ChineseCheckers-v0"
GAMES = 10_000


def test_memory_does_not_grow_with_the_number_of_games(tmp_path, peak_memory, figure, benchmark):
    """The games are cut to four plies to keep this cheap. Longer ones enlarge both peaks alike."""

    def peak(games):
        folder = tmp_path / str(games)
        arguments = ["simulate", str(games), "--max-plies=4", "--seed=1", f"--out={folder}"]
        found = peak_memory(f"from sternhalma import _cli; assert _cli.run({arguments}) == 0")
        assert len(list(folder.glob("*.parquet"))) == games // 10_000
        shutil.rmtree(folder)
        figure(f"simulate --out, {games:,} games of 4 plies, peak memory", found, "MiB")
        return found

    ratio = benchmark.pedantic(lambda: peak(10_000_000) / peak(1_000_000), rounds=1)
    figure("simulate --out, peak memory, ten million games / one million", ratio, "times")


def simulate():
    return int(sh.simulate(GAMES, seed=1, threads=1).plies.sum())


def test_generate(tmp_path, compare, figure):
    def generate():
        shutil.rmtree(tmp_path)
        return datasets.generate(tmp_path, GAMES, seed=1, threads=1).plies

    compare("datasets.generate, greedy, one thread", generate, {"simulate": simulate}, "plies")
    size = sum(path.stat().st_size for path in tmp_path.iterdir())
    figure("dataset of greedy games, size", size / simulate(), "bytes/ply")


def test_read_arrays(tmp_path, compare):
    datasets.generate(tmp_path / "large", 2_000, seed=1)
    datasets.generate(tmp_path / "small", 100, seed=1)

    def arrays():
        return sum(map(len, datasets.read_arrays(tmp_path / "large")))

    def games():
        return sum(len(game.history) for game in datasets.read(tmp_path / "small"))

    compare("datasets.read_arrays", arrays, {"datasets.read": games}, "plies")


def test_read_arrays_memory_goes_by_the_batch(tmp_path, peak_memory, figure, benchmark):
    def peak(plies):
        folder = tmp_path / str(plies)
        datasets.generate(folder, 1, agents="random", seed=1, max_plies=plies)
        batches = f"datasets.read_arrays({str(folder)!r}, 256)"
        code = f"from sternhalma import datasets; assert sum(map(len, {batches})) == {plies}"
        figure(f"read_arrays, one game of {plies:,} plies, peak memory", peak_memory(code), "MiB")

    benchmark.pedantic(lambda: [peak(100_000), peak(1_000_000)], rounds=1)


def test_vector_environment(compare):
    def loop(size, mode, steps):
        envs = gymnasium.make_vec(ENV_ID, size, mode, **{"threads": 1} if mode is None else {})

        def run():
            _, info = envs.reset(seed=1)
            for _ in range(steps):
                info = envs.step(info["action_mask"].argmax(axis=1))[4]
            return size * steps

        return run

    baseline = {"SyncVectorEnv": loop(64, "sync", 20)}
    compare("vector environment, 1,024 games, one thread", loop(1024, None, 50), baseline, "steps")
