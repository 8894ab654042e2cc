"""Files, read and written by pyarrow. src/io drives these, and has checked the options."""

from collections.abc import Callable

from ._common import Options, absolute
from ._partitioned import open_partitioned
from ._reading import open_reader
from ._writing import open_file

__all__ = ["absolute", "open_reader", "open_writer"]


def open_writer(path: str, options: Options) -> dict[str, Callable[..., None]]:
    return (open_partitioned if options.get("partitionBy") else open_file)(path, options)
