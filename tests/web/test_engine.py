"""The engine in Node, beside the native one."""

import sternhalma as sh
from support import vectors
from support.web import move_json, node

SEED = 2**64 - 7


def analysis(position, result):
    return move_json(position.path(result.move)) | {
        "score": result.score,
        "win_in": result.win_in,
        "depth": result.depth,
        "nodes": result.nodes,
        "pv": [str(move) for move in result.pv],
    }


def native_game(players, rules, plies, limits, at_limit="truncate"):
    game = sh.Game(players, rules, max_plies=plies, at_limit=at_limit)
    engine, found = sh.Engine(), []
    while not game.is_over:
        result = engine.search(game, seed=SEED, **limits)
        found.append(analysis(game.position, result))
        game.play(result.move)
    return found


def test_seeded_games_are_the_native_ones():
    """Each family of networks takes part, with duels, crowds and races."""
    games = [
        *((2, "", 150, {"level": level}) for level in (1, 2, 3, 4)),
        (2, "", 1, {"level": 5}),
        (2, "anti_block", 150, {"nodes": 5000}),
        (6, "play_on,anti_block", 600, {"level": 3}),
        (3, "camp15,long_jumps", 150, {"level": 3}),
        (2, "diamond81,camp6,no_foreign_stops,target_lock", 80, {"level": 4}),
        (3, "star73,camp10", 100, {"level": 4}),
        (2, "diamond49,finish_chains", 80, {"depth": 3}),
        (4, "star37,anti_block", 80, {"level": 3}),
        (2, "diamond25,anti_block", 40, {"level": 4}),
        (4, "pairs", 40, {"level": 3}, "score"),
        (6, "star37,trios", 90, {"level": 2}, "score"),
        *((2, "diamond25", plies, {"depth": 5}, "score") for plies in range(7, 16)),
    ]
    body = """
        return games.map(([players, rules, maxPlies, limits, atLimit]) => {
          const game = new Game({ players, rules, maxPlies, atLimit });
          const [engine, found] = [new Engine(), []];
          while (!game.isOver) {
            found.push(engine.search(game, { seed: BigInt(seed), ...limits }));
            game.play(found.at(-1));
          }
          return found;
        });
    """
    for game, found in zip(games, node(body, games=games, seed=str(SEED)), strict=True):
        assert found == native_game(*game), game


def test_moves_limit_the_choice_as_natively():
    start, limits = sh.Position.start(), {"depth": 3, "moves": ["d2-e6", "d2-e7", "c1-e5"]}
    found = node("return new Engine().search(Position.start(), limits)", limits=limits)
    assert found == analysis(start, sh.Engine().search(start, **limits))


def test_a_level_without_a_seed_varies():
    body = """
        const engine = new Engine();
        return Array.from({ length: 40 }, () => engine.search(new Game(), { level: 1 }).move);
    """
    assert len(set(node(body))) > 1


def test_a_time_limit_ends_a_search_that_nothing_else_would():
    fen = vectors.load("bench.jsonl")[1]["fen"]
    body = """
        const limits = [1e-9, 0.1].map((time) => ({ time, depth: 64 }));
        return limits.map((each) => new Engine().search(Position.fromFen(fen), each));
    """
    for found in node(body, fen=fen):
        assert sh.Position.from_fen(fen).is_legal(found["move"])
        assert 1 <= found["depth"] < 64


def test_an_engine_remembers_until_it_is_cleared_or_six_others_have_searched():
    body = """
        const nodes = (engine) => engine.search(Position.start(), { depth: 6 }).nodes;
        const others = (length) => Array.from({ length }, () => nodes(new Engine({ hashMb: 1 })));
        const engine = new Engine();
        const steps = [() => {}, () => others(5), () => engine.clear(), () => others(6)];
        return steps.map((step) => (step(), nodes(engine)));
    """
    fresh, remembering, cleared, displaced = node(body)
    assert remembering < fresh == cleared == displaced


def test_a_loop_that_makes_engines_needs_no_more_memory():
    """Together they would take more than the 4 GiB that a module can have."""
    body = """
        for (let i = 0; i < 300; i++) new Engine().search(new Game(), { level: 1 });
        return process.memoryUsage().rss / 2 ** 20;
    """
    assert node(body) < 500
