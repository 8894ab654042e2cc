"""Runs a query once in Polars, given its text and its table's file. Given only a file, it writes the wide table."""

import json
import sys
import time
from datetime import date, datetime
from pathlib import Path
from random import Random

import polars as pl

sys.path.insert(0, str(Path(__file__).parent.parent / "queries"))
from peer import answer_of

ROWS = 1000


def wide_table() -> pl.DataFrame:
    """Thirty columns of the usual types. The last floats and the last strings have nulls."""
    random = Random(1)
    rows = range(ROWS)
    columns: dict[str, list] = {"i0": list(rows)}
    columns |= {f"i{n}": [random.randrange(3**n) for _ in rows] for n in range(1, 8)}
    columns |= {f"f{n}": [random.random() for _ in rows] for n in range(12)}
    columns |= {f"s{n}": [f"v{random.randrange(8 * n + 8)}" for _ in rows] for n in range(6)}
    columns |= {f"b{n}": [random.random() < 0.5 for _ in rows] for n in range(2)}
    columns |= {f"d{n}": [date.fromordinal(738_000 + random.randrange(900)) for _ in rows] for n in range(2)}
    for name in ("f11", "s5"):
        columns[name] = [None if random.random() < 0.1 else value for value in columns[name]]
    return pl.DataFrame(columns)


def measure(query: str, file: str) -> dict:
    names = {"pl": pl, "c": pl.col, "datetime": datetime, "t": pl.read_parquet(file).lazy()}
    code = compile(query, "query", "eval")
    start = time.perf_counter()
    result = eval(code, names).collect()
    ms = (time.perf_counter() - start) * 1000
    # JavaScript spells its booleans in lower case.
    answer = answer_of(result.with_columns(pl.col(pl.Boolean).cast(pl.String)).to_arrow())
    return {"ms": ms, "answer": answer, "version": pl.__version__}


if len(sys.argv) == 2:
    wide_table().write_parquet(sys.argv[1])
else:
    print(json.dumps(measure(*sys.argv[1:])))
