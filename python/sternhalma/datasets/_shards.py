"""Shards as Parquet files: their columns, and writing, finding and reading them."""

import itertools
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from sternhalma._errors import needs_extra
from sternhalma._files import replacing
from sternhalma._native import brief
from sternhalma._playouts.simulation import SimulationResult
from sternhalma._text import counted
from sternhalma.datasets import _folder
from sternhalma.datasets._folder import DatasetError, Manifest, PathLike

with needs_extra("data"):
    import pyarrow as pa  # type: ignore[import-untyped]
    import pyarrow.compute as pc  # type: ignore[import-untyped]
    import pyarrow.parquet as pq  # type: ignore[import-untyped]

# Format 1, which holds all that a simulated game has unless it is scored.
SIMULATED_SCHEMA = pa.schema(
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
# Format 2. Only a dataset with a game that is scored at its limit has every column.
_UNSCORED_SCHEMA = SIMULATED_SCHEMA.append(pa.field("conceded_by", pa.string()))
SCHEMA = _UNSCORED_SCHEMA.append(pa.field("at_limit", pa.string()))

_TEXT = (pa.string(), pa.large_string(), pa.string_view())
_BYTES = (pa.binary(), pa.large_binary(), pa.binary_view())


def _check_columns(shard: Path, schema: Any) -> None:
    """Refuse a file that lacks a column, or holds another kind of value in it. It may have more."""
    absent = [name for name in SIMULATED_SCHEMA.names if name not in schema.names]
    if absent == SIMULATED_SCHEMA.names:
        raise DatasetError(f"{shard} is Parquet, but not a shard: it has none of the columns")
    faults = [f"it lacks {', '.join(absent)}"] if absent else []
    for wanted in SCHEMA:
        found = [field.type for field in schema if field.name == wanted.name]
        if len(found) > 1:
            faults.append(f"it has {wanted.name} more than once")
        elif found and not _fits(found[0], wanted.type):
            faults.append(f"{wanted.name} is {brief(str(found[0]), 60)}, not {wanted.type}")
    if faults:
        raise DatasetError(f"{shard} does not have the columns of its format: {'; '.join(faults)}")


def _conformed(shard: Path, batch: Any, names: Sequence[str]) -> Any:
    """Some rows and columns of a file that passed `_check_columns`, with the types of `SCHEMA`."""
    columns = {}
    for name in names:
        column = batch[name] if name in batch.schema.names else pa.nulls(len(batch))
        wanted = SCHEMA.field(name)
        try:
            columns[name] = _converted(column, wanted.type)
        except (pa.ArrowException, ValueError, TypeError) as error:
            raise DatasetError(f"{shard}: {name} cannot be {wanted.type}: {error}") from error
        if columns[name].null_count and not wanted.nullable:
            raise DatasetError(f"{shard}: {name} is null in some rows, but every game needs it")
    return pa.record_batch(columns)


def _fits(found: Any, wanted: Any) -> bool:
    if pa.types.is_dictionary(found):
        return _fits(found.value_type, wanted)
    if pa.types.is_null(found):
        return True
    if pa.types.is_integer(wanted):
        # pandas holds whole numbers as floats when some are null.
        return bool(pa.types.is_integer(found) or pa.types.is_floating(found))
    if pa.types.is_list(wanted):
        return _is_list(found) and _fits(found.value_type, wanted.value_type)
    if pa.types.is_map(wanted):
        if pa.types.is_map(found):
            return _fits(found.key_type, wanted.key_type) and _fits(found.item_type, pa.string())
        # Lists of pairs, whose values are checked as they are converted.
        return _is_list(found)
    return found in (_TEXT if wanted in _TEXT else _BYTES)


def _is_list(kind: Any) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind))


def _converted(column: Any, wanted: Any) -> Any:
    if column.type == wanted:
        return column
    if column.null_count == len(column):
        return pa.nulls(len(column), wanted)
    if pa.types.is_map(wanted):
        # Arrow casts no list to a map. pandas writes each pair as a list, and polars 1 as a struct.
        rows = column.to_pylist()
        return pa.array([row and [_pair(entry) for entry in row] for row in rows], wanted)
    return column.cast(wanted)


def _pair(entry: Any) -> tuple[Any, Any]:
    pair = list(entry.values()) if isinstance(entry, dict) else entry
    if not isinstance(pair, list | tuple) or len(pair) != 2:
        raise ValueError(f"{brief(entry)} is not a key and a value")
    return pair[0], pair[1]


_METADATA_KEY = b"sternhalma"
_ROWS_AT_A_TIME = 1024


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
        "termination": pa.array(["finished", "truncated", "adjudication"]).take(
            is_truncated.view(np.int8) + 2 * result.scored.view(np.int8)
        ),
        "moves": pa.Array.from_buffers(pa.large_binary(), games, buffers),
    }
    schema = SIMULATED_SCHEMA
    if result.at_limit == "score":
        schema, columns["at_limit"] = SCHEMA, pa.repeat("score", games)
    arrays = [columns.get(field.name, pa.nulls(games, field.type)) for field in schema]
    return _encoded(pa.table(arrays, schema=schema), simulation)


def from_rows(rows: Iterator[dict[str, Any]]) -> tuple[int, bytes]:
    """How many games there are in `rows`, and their shard. A row has a value for each column."""
    batches = []
    while chunk := list(itertools.islice(rows, _ROWS_AT_A_TIME)):
        batches.append(pa.RecordBatch.from_pylist(chunk, SCHEMA))
    table = pa.Table.from_batches(batches, SCHEMA)
    if table["at_limit"].null_count == len(table):
        table = table.select(_UNSCORED_SCHEMA.names)
    return len(table), _encoded(table, None)


def unify_columns(shards: Sequence[Path]) -> None:
    """Give all shards of `from_rows` the column `at_limit` if one has it, as other tools expect."""
    lacking = [shard for shard in shards if "at_limit" not in pq.read_schema(shard).names]
    for shard in lacking if len(lacking) < len(shards) else ():
        table = pa.Table.from_batches(_batches(shard, SCHEMA.names, _ROWS_AT_A_TIME)).cast(SCHEMA)
        with replacing(shard) as file:
            file.write(_encoded(table, None))


def _encoded(table: Any, simulation: dict[str, Any] | None) -> bytes:
    header = json.dumps({"format": _folder.format_for(simulation), "simulation": simulation})
    sink = pa.BufferOutputStream()
    pq.write_table(
        table.replace_schema_metadata({_METADATA_KEY: header}),
        sink,
        compression="zstd",
        use_dictionary=["fen", "max_plies", "plies", "winner", "termination", "at_limit"],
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
    manifest = _folder.load(path)
    if manifest is None:
        raise DatasetError(f"{path} is not a dataset: it has no {_folder.MANIFEST}")
    if absent := missing(path, manifest):
        cure = "; repeat the run that made it" if manifest.simulation else ""
        raise DatasetError(
            f"{path} is incomplete: it lacks {len(absent):,} of its {len(manifest.shards):,} "
            f"shards, from {_folder.shard_path(path, absent[0]).name}{cure}"
        )
    return [_folder.shard_path(path, shard) for shard in manifest.shards]


def missing(folder: Path, manifest: Manifest) -> list[int]:
    """The shards that are not there. Those that are there must be the manifest's."""
    absent, unclaimed = [], set(folder.glob("games-*.parquet"))
    for shard in manifest.shards:
        path, numbers = _folder.shard_path(folder, shard), manifest.numbers(shard)
        if path not in unclaimed:
            absent.append(shard)
            continue
        unclaimed.remove(path)
        with _opened(path) as (file, header):
            # Most tools that rewrite a shard drop its header.
            if header and header.get("simulation") != manifest.simulation:
                raise DatasetError(f"{path} was made with other settings than {_folder.MANIFEST}")
            if fault := _numbering_fault(path, file, numbers):
                raise DatasetError(
                    f"{path} does not hold games {numbers[0]} to {numbers[-1]}: {fault}"
                )
    if unclaimed:
        raise DatasetError(f"{min(unclaimed)} does not belong to the games of {_folder.MANIFEST}")
    return absent


def rows(path: Path, names: Sequence[str] = SCHEMA.names) -> Iterator[dict[str, Any]]:
    """The values of the named columns for each game of a shard."""
    for batch in _batches(path, names, _ROWS_AT_A_TIME):
        try:
            yield from batch.to_pylist()
        except UnicodeError as error:
            raise DatasetError(f"{path} is damaged: {error}") from error


def verify(path: Path) -> None:
    """Read every page of a shard against its checksum."""
    for _ in _batches(path, SCHEMA.names, _ROWS_AT_A_TIME):
        pass


def moves(shard: Path | BinaryIO) -> dict[int, bytes]:
    """The moves of each game of a shard that is known to be sound, by the game's number."""
    table = pq.ParquetFile(shard).read(["game", "moves"])
    return dict(zip(table["game"].to_pylist(), table["moves"].to_pylist(), strict=True))


def outcomes(path: Path, colors: Sequence[str]) -> tuple[NDArray[np.int8], NDArray[np.int32], int]:
    """The `winners` and `plies` of a shard as `simulate` gives them, and how many were scored."""
    names = ["winner", "plies", "termination"]
    table = pa.Table.from_batches(_batches(path, names, _folder.MAX_SHARD_SIZE))
    scored = pc.sum(pc.equal(table["termination"], "adjudication"), min_count=0).as_py()
    seats = pc.index_in(table["winner"], pa.array([*map(str, colors)])).fill_null(-1)
    return seats.to_numpy().astype(np.int8), table["plies"].to_numpy(), scored


def _batches(path: Path, names: Sequence[str], size: int) -> Iterator[Any]:
    with _opened(path) as (file, _):
        found, stated = 0, file.metadata.num_rows
        held = [name for name in names if name in file.schema_arrow.names]
        for batch in file.iter_batches(size, columns=held, use_threads=False):
            found += len(batch)
            yield _conformed(path, batch, names)
    # Checksums do not cover the counts in the footer, and PyArrow stops early at a wrong one.
    if found != stated:
        raise DatasetError(f"{path} is damaged: {found} of its {stated} games can be read")


def _numbering_fault(path: Path, file: Any, numbers: range) -> str | None:
    if file.metadata.num_rows != len(numbers):
        return f"it has {counted(file.metadata.num_rows, 'row')}"
    batches = file.iter_batches(columns=["game"], use_threads=False)
    found = [_conformed(path, batch, ["game"])["game"].to_numpy() for batch in batches]
    wanted = np.arange(len(numbers)) + numbers.start
    if not found or not np.array_equal(np.sort(np.concatenate(found)), wanted):
        return "its column game has other numbers"
    return None


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Any, dict[str, Any]]]:
    with path.open("rb") as stream:
        try:
            file = pq.ParquetFile(stream, page_checksum_verification=True, pre_buffer=False)
            text = (file.metadata.metadata or {}).get(_METADATA_KEY)
            header = {} if text is None else _folder.checked_header(text, path)
            if file.schema_arrow not in (SCHEMA, _UNSCORED_SCHEMA, SIMULATED_SCHEMA):
                _check_columns(path, file.schema_arrow)
            yield file, header
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise DatasetError(f"{path} is damaged, or is not a shard: {error}") from error
