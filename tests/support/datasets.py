"""Games that use every part of the dataset format, and ways to look at a folder."""

import pyarrow as pa
import pyarrow.parquet as pq

import sternhalma as sh
from support.episodes import RED_MUST_PASS
from support.records import NEARLY_WON, WINNING_MOVE, clean_game, game_of

TWO_ROUTES = sh.Position.from_pieces({"red": ["i3"], "blue": ["i4", "h4", "h5"]})


def varied_games():
    """The games of the written samples in tests/data/formats, so they must stay as they are."""
    resigned, forfeited = game_of("c2-e8"), game_of(players=3, max_plies=9)
    resigned.concede("red")
    forfeited.concede("green", "forfeit")
    return [
        clean_game(tags={"Red": "Åda 李", "Event": '"a"\n{b}', "Empty": ""}, comment="two\nlines"),
        game_of("i3-g5-i5", start=TWO_ROUTES),
        game_of(WINNING_MOVE, start=NEARLY_WON),
        game_of(("pass", "blocked"), start=RED_MUST_PASS),
        game_of("c2-e8", "o3-m9", max_plies=2, rules="long_jumps,target_lock"),
        resigned,
        forfeited,
        game_of("c2-e8", players=6),
    ]


def contents(folder):
    """Every file in a folder, hidden ones too."""
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def rewrite(shard, row, **values):
    """Change some values of one game, and leave the shard well-formed."""
    table = pq.read_table(shard)
    rows = table.to_pylist()
    rows[row] |= values
    pq.write_table(pa.Table.from_pylist(rows, table.schema), shard)
