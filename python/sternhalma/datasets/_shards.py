"""The Parquet schema of a shard, and the only code that touches PyArrow."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sternhalma._extras import needs_extra
from sternhalma._simulation import SimulationResult
from sternhalma.datasets import _manifest
from sternhalma.datasets._manifest import DatasetError, Manifest, PathLike

with needs_extra("data"):
    import pyarrow as pa  # type: ignore[import-untyped]
    import pyarrow.compute as pc  # type: ignore[import-untyped]
    import pyarrow.parquet as pq  # type: ignore[import-untyped]

_METADATA_KEY = b"sternhalma"
_ROWS_AT_A_TIME = 1024
_SCHEMA = pa.schema(
    [
        pa.field("game", pa.int64(), nullable=False),
        pa.field("fen", pa.string(), nullable=False),
        pa.field("max_plies", pa.int32()),
        pa.field("plies", pa.int32(), nullable=False),
        pa.field("winner", pa.string()),
        pa.field("termination", pa.string()),
        pa.field("moves", pa.large_binary(), nullable=False),
        pa.field("paths", pa.list_(pa.binary())),
        pa.field("comments", pa.map_(pa.int32(), pa.string())),
        pa.field("comment", pa.string()),
        pa.field("tags", pa.map_(pa.string(), pa.string())),
    ]
)


def from_result(result: SimulationResult, simulation: dict[str, Any]) -> bytes:
    """The shard of simulated games whose moves were kept. It makes no Python object per game."""
    assert result.offsets is not None
    assert result.moves is not None
    games, is_truncated = len(result), result.winners < 0
    buffers = [None, pa.py_buffer(2 * result.offsets), pa.py_buffer(result.moves)]
    columns = {
        "game": np.arange(games) + result.first_game,
        "fen": pa.repeat(result.start.fen(), games),
        "max_plies": pa.repeat(pa.scalar(result.max_plies, pa.int32()), games),
        "plies": result.plies,
        "winner": pa.array([*map(str, result.colors)]).take(
            pa.array(result.winners, mask=is_truncated)
        ),
        "termination": pa.array(["finished", "truncated"]).take(is_truncated.view(np.int8)),
        "moves": pa.Array.from_buffers(pa.large_binary(), games, buffers),
    }
    arrays = [columns.get(field.name, pa.nulls(games, field.type)) for field in _SCHEMA]
    return _encoded(pa.table(arrays, schema=_SCHEMA), simulation)


def from_rows(rows: list[dict[str, Any]]) -> bytes:
    """The shard of games that were not simulated, given by column name."""
    return _encoded(pa.Table.from_pylist(rows, _SCHEMA), None)


def _encoded(table: Any, simulation: dict[str, Any] | None) -> bytes:
    header = json.dumps({"format": _manifest.FORMAT, "simulation": simulation})
    sink = pa.BufferOutputStream()
    pq.write_table(
        table.replace_schema_metadata({_METADATA_KEY: header}),
        sink,
        compression="zstd",
        use_dictionary=["fen", "max_plies", "plies", "winner", "termination"],
        write_statistics=["game", "plies", "winner", "termination"],
        write_page_checksum=True,
    )
    return bytes(sink.getvalue())


def listed(source: PathLike) -> list[Path]:
    """The shards of a complete dataset in order, or `source` alone if that is a shard."""
    path = Path(source)
    if not path.is_dir():
        with _opened(path):
            return [path]
    manifest = _manifest.load(path)
    if manifest is None:
        raise DatasetError(f"{path} is not a dataset: it has no {_manifest.MANIFEST}")
    if absent := missing(path, manifest):
        cure = "; repeat the run that made it" if manifest.simulation else ""
        raise DatasetError(
            f"{path} is incomplete: it lacks {len(absent):,} of its {len(manifest.shards):,} "
            f"shards, from {_manifest.shard_path(path, absent[0]).name}{cure}"
        )
    return [_manifest.shard_path(path, shard) for shard in manifest.shards]


def missing(folder: Path, manifest: Manifest) -> list[int]:
    """The shards that are not there. Those that are there must be the manifest's."""
    absent = []
    for shard in manifest.shards:
        path, numbers = _manifest.shard_path(folder, shard), manifest.numbers(shard)
        if not path.exists():
            absent.append(shard)
            continue
        with _opened(path) as (file, header):
            if header.get("simulation") != manifest.simulation:
                raise DatasetError(f"{path} was made with other settings than {_manifest.MANIFEST}")
            if file.metadata.num_rows != len(numbers) or _first_number(file) != numbers[0]:
                raise DatasetError(f"{path} does not hold games {numbers[0]} to {numbers[-1]}")
    return absent


def rows(path: Path, names: Sequence[str] = _SCHEMA.names) -> Iterator[tuple[Any, ...]]:
    """The values of the named columns for each game of a shard."""
    with _opened(path) as (file, _):
        for batch in file.iter_batches(_ROWS_AT_A_TIME, columns=names, use_threads=False):
            yield from zip(*(batch[name].to_pylist() for name in names), strict=True)


def outcomes(path: Path, colors: Sequence[str]) -> tuple[NDArray[np.int8], NDArray[np.int32]]:
    """The `winners` and `plies` of a shard, as `simulate` gives them."""
    with _opened(path) as (file, _):
        table = file.read(["winner", "plies"], use_threads=False)
    seats = pc.index_in(table["winner"], pa.array([*map(str, colors)])).fill_null(-1)
    return seats.to_numpy().astype(np.int8), table["plies"].to_numpy()


def _first_number(file: Any) -> object:
    statistics = file.metadata.row_group(0).column(0).statistics
    return statistics and statistics.min


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Any, dict[str, Any]]]:
    with path.open("rb") as stream:
        try:
            file = pq.ParquetFile(stream, page_checksum_verification=True, pre_buffer=False)
            text = (file.metadata.metadata or {}).get(_METADATA_KEY)
            if text is None:
                raise DatasetError(f"{path} is Parquet, but not a shard of a Sternhalma dataset")
            header = _manifest.checked_header(text, path)
            if not file.schema_arrow.equals(_SCHEMA):
                raise DatasetError(f"{path} does not have the columns of its format")
            yield file, header
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise DatasetError(f"{path} is damaged, or is not a shard: {error}") from error
