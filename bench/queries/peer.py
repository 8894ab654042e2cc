"""The process of the engine that its argument names, in the benchmark of whole queries. See protocol.ts."""

import json
import os
import resource
import sys
import time
from decimal import Decimal
from pathlib import Path

import pyarrow as pa

# So many runs ask for every fused kernel that a query can use, and the compiler starts within this time of the last.
RUNS_TO_ASK = 4
COMPILER_START_SECONDS = 0.6


class Duckdb:
    def __init__(self):
        import duckdb

        self.version = duckdb.__version__
        self.names = []
        self.connection = duckdb.connect()
        self.connection.execute("set enable_progress_bar = false")

    def add(self, name, path, in_memory):
        self.names.append(name)
        file = self.connection.read_parquet(path)
        if in_memory:
            file.create(name)
        else:
            file.create_view(name)

    def run(self, sql):
        return self.connection.sql(sql).to_arrow_table()

    def as_arrow(self, result):
        return result

    def value(self, sql):
        return self.connection.sql(sql).fetchall()[0][0]

    def size(self):
        total = 0
        for name in self.names:
            widths = [
                f"coalesce(strlen({field.name}), 0) + 4"
                if pa.types.is_string(field.type)
                else str(field.type.bit_width // 8)
                for field in self.run(f"from {name} limit 0").schema
            ]
            total += self.value(f"select sum({' + '.join(widths)}) from {name}")
        return {"bytes": total, "rows": self.value(f"select count(*) from {self.names[0]}")}


class Polars:
    def __init__(self):
        import polars

        self.polars = polars
        self.version = polars.__version__
        self.context = polars.SQLContext()

    def add(self, name, path, in_memory):
        self.context.register(name, (self.polars.read_parquet if in_memory else self.polars.scan_parquet)(path))

    def run(self, sql):
        return self.context.execute(sql).collect()

    def as_arrow(self, result):
        return result.to_arrow()


class PolarsOnBroadhead(Polars):
    """The engine is a process of its own, as it is for any script."""

    def __init__(self):
        super().__init__()
        sys.path.insert(0, str(Path(__file__).parents[2] / "python-shim"))
        import broadhead

        self.version = None
        self.engine = broadhead.polars.Engine(raise_on_fail=True)
        # Starts the engine, and a GPU that is asked for by name, so that no query is charged for that.
        broadhead.array([1]).sum()

    def run(self, sql):
        return self.context.execute(sql).collect(engine=self.engine)

    def settle(self, sql):
        """Only the compile cache shows from here whether the engine's background compiler has work."""
        kernels = Path(os.environ["BROADHEAD_CACHE"], "kernels")
        while True:
            before = set(os.listdir(kernels))
            for _ in range(RUNS_TO_ASK):
                self.run(sql)
            time.sleep(COMPILER_START_SECONDS)
            while any(kernels.glob("scratch-*")):
                time.sleep(0.1)
            if set(os.listdir(kernels)) == before:
                return


def column_of(field):
    if pa.types.is_integer(field.type) or pa.types.is_decimal(field.type):
        return {"name": field.name, "kind": "exact", "scale": getattr(field.type, "scale", 0)}
    if pa.types.is_floating(field.type):
        return {"name": field.name, "kind": "float"}
    return {"name": field.name, "kind": "date" if pa.types.is_date(field.type) else "text"}


def cell_of(value):
    if value is None:
        return None
    return format(value, "f") if isinstance(value, Decimal) else str(value)


def answer_of(table):
    rows = [[cell_of(value) for value in row.values()] for row in table.to_pylist()]
    return {"columns": [column_of(field) for field in table.schema], "rows": rows}


def serve(peer, request):
    if request["kind"] == "size":
        return peer.size()
    if request["kind"] == "settle":
        peer.settle(request["sql"])
        return {}
    start = time.perf_counter()
    if request["kind"] == "open":
        for name in request["tables"]:
            peer.add(name, str(Path(request["folder"], f"{name}.parquet")), request["mode"] == "memory")
        return {"ms": (time.perf_counter() - start) * 1000, "version": peer.version}
    result = peer.run(request["sql"])
    reply = {"ms": (time.perf_counter() - start) * 1000}
    if request["withAnswer"]:
        reply["answer"] = answer_of(peer.as_arrow(result))
    return reply


def peak_bytes():
    """macOS counts it in bytes, and Linux in kibibytes."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def main():
    peer = {"duckdb": Duckdb, "polars": Polars, "polars-on-broadhead": PolarsOnBroadhead}[sys.argv[1]]()
    with os.fdopen(3, "w") as replies:
        for line in sys.stdin:
            try:
                reply = serve(peer, json.loads(line))
            except Exception as error:
                reply = {"error": f"{type(error).__name__}: {error}"}
            print(json.dumps({**reply, "peakBytes": peak_bytes()}), file=replies, flush=True)


if __name__ == "__main__":
    main()
