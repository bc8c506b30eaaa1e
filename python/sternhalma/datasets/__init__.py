"""Games as folders of Parquet shards, and their replay as training arrays."""

from sternhalma._pickling import pickle_exports_in
from sternhalma.datasets._arrays import Examples, read_arrays
from sternhalma.datasets._folder import DatasetError
from sternhalma.datasets._games import read, write
from sternhalma.datasets._generate import Played, generate, summarize

__all__ = [
    "DatasetError",
    "Examples",
    "Played",
    "generate",
    "read",
    "read_arrays",
    "summarize",
    "write",
]

pickle_exports_in(__name__)
