from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pyarrow as pa

Options = dict[str, Any]
# Writes a table; finishes the file.
Writer = tuple[Callable[[pa.Table], None], Callable[[], None]]

BATCH_BYTES = 8 << 20
BOM = b"\xef\xbb\xbf"
SCAN_HINT = "A scan takes its types from the first rows: name others in `types`."


def absolute(path: str | os.PathLike[str]) -> str:
    """The engine has a working folder of its own. A URL is left for it to judge."""
    text = os.fspath(path)
    return text if "://" in text else os.path.abspath(os.path.expanduser(text))


def wanted_columns(options: Options, names: list[str]) -> list[str] | None:
    """None stands for all. A file of a data set may lack some that the others have."""
    columns = options.get("columns")
    if columns is not None and options.get("mayLackColumns"):
        # Without any column there would be no rows to count.
        return [name for name in columns if name in names] or names[:1]
    check_names(columns or [], names)
    return columns


def schema_types(options: Options) -> dict[str, pa.DataType]:
    """The engine sends the columns' types as a table without rows."""
    given = options.get("types")
    return {} if given is None else {field.name: field.type for field in pa.schema(given)}


def check_names(wanted: list[str], names: list[str]) -> None:
    for name in wanted:
        if name not in names:
            raise KeyError(f"it has no column {name!r}. Its columns are {', '.join(map(repr, names[:30]))}.")


def whole_lines(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """The same bytes, in blocks that each end a line. A last line without an end is given one."""
    held = memoryview(b"")
    for block in blocks:
        # Each block is completed from the next one.
        end = (block.find(b"\n") + 1 or block.find(b"\r", 0, -1) + 1) if held else 0
        if end:
            yield b"".join([held, block[:end]])
        held = memoryview(block if end or not held else bytes(held) + block)[end:]
    if held:
        yield b"".join([held, b"" if held[-1] == ord("\n") else b"\n"])


@contextlib.contextmanager
def duckdb_for(purpose: str) -> Iterator[Any]:
    """A private database that can reach neither files nor the network."""
    try:
        import duckdb
    except ImportError:
        raise NotImplementedError(f"{purpose} needs DuckDB. Run: {sys.executable} -m pip install duckdb") from None
    with duckdb.connect(config={"enable_external_access": False}) as connection:
        connection.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
        yield connection
