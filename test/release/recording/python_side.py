"""Records Python's names, signatures and pickles: `python python_side.py RECORD`, in the release's environment."""

import inspect
import json
import pickle
import re
import sys
from datetime import date, datetime, timezone
from decimal import Decimal
from pathlib import Path

import broadhead as bh
import broadhead.compute as bc
import pyarrow as pa
import pyarrow.compute as pc
from broadhead import col

# Python gives these to every class, or they are how a class is built and no part of its use.
MACHINERY = {*dir(object), "__dict__", "__getattr__", "__module__", "__slots__", "__weakref__", "__annotations__"}
COMPARISONS = ("__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__")


def objects():
    """One object of each kind, by a name for it."""
    table = bh.table({"x": [1.5, 2.5]})
    stream = bh.stream(table)
    return {
        "bh": bh,
        "bc": bc,
        "table": table,
        "table_groups": table.group_by("x"),
        "table_plots": table.plot,
        "column": table["x"],
        "column_plots": table["x"].plot,
        "expr": col("x"),
        "stream": stream,
        "stream_groups": stream.group_by("x"),
    }


def signature_text(member):
    """Empty for what is no function. Classes count as none, because only the package makes their instances."""
    if not (inspect.isfunction(member) or inspect.ismethod(member)):
        return ""
    parameters = inspect.signature(member).parameters.values()
    return str(inspect.Signature([each.replace(annotation=each.empty) for each in parameters]))


def names(typescript_members):
    """A line for each attribute, with its signature. Handles forward attributes that `dir` does not list."""
    forwarded = {re.sub("[A-Z]", lambda m: f"_{m[0].lower()}", name.removesuffix("()")) for name in typescript_members}
    forwarded -= {"to_string", "value_of"}  # Every JavaScript object has these.
    for label, target in objects().items():
        if target is bh:
            candidates = {*dir(bh), "__version__"}
        elif target is bc:
            candidates = {name for name in (*dir(bc), *dir(pc), *bc.list_functions()) if not name.startswith("_")}
        else:
            candidates = {*dir(target), *dir(col("x")), *forwarded} - MACHINERY
            candidates |= {name for name in COMPARISONS if getattr(type(target), name) is not getattr(object, name)}
        for name in sorted(candidates):
            if re.fullmatch(r"[A-Za-z]\w*|__\w+__", name) and hasattr(target, name):
                yield f"{label}.{name}{signature_text(getattr(target, name))}"


def sales():
    moment = datetime(2024, 3, 10, 7, 30, 0, 123456, timezone.utc)
    return pa.table(
        {
            "shop": ["a", "b", "a", None],
            "sold": pa.array([5, 9, None, 3], pa.int32()),
            "price": [2.5, None, 0.25, -4.0],
            "amount": pa.array([Decimal("19.99"), None, Decimal("-0.01"), Decimal("5.00")], pa.decimal128(10, 2)),
            "day": [date(2024, 2, 29), date(1969, 12, 31), None, date(2024, 1, 1)],
            "at": [moment, None, moment.replace(year=2001), moment.replace(hour=0)],
            "kind": pa.array(["x", None, "y", "x"]).dictionary_encode(),
            "tags": [["a", None], [], None, ["b"]],
        }
    )


def things_to_pickle():
    table = bh.table(sales())
    return {
        "table": table,
        "empty table": table.head(0),
        "computed table": table.filter(col("sold") > 3).select("shop", twice=col("sold") * 2),
        "column": table["amount"],
        "sliced column": table["shop"][1:3],
        "chunked column": bh.array(pa.chunked_array([[1, None], [3]])),
        "function": bc.utf8_upper,
        "name": col("shop"),
        "operators": (10 - col("sold")) * col("price") / 2,
        "integer division": col("sold") / 2,
        "logic": ~(col("sold") > 4) | (col("shop") == "a") & col("price").is_valid(),
        "keyword options": col("price").round(ndigits=0, round_mode="half_up"),
        "options object": col("shop").match_substring(options=pc.MatchSubstringOptions("A", ignore_case=True)),
        "type": col("sold").cast(pa.float32()),
        "value set": col("shop").is_in(value_set=pa.array(["b"])),
        "date constant": col("day") > date(2024, 1, 1),
        "typed constant": (bh.lit(1, "int64") + col("sold")).alias("more"),
        "aggregate": col("price").sum().alias("total"),
        "count": bh.count_all(),
        "window": col("sold").cumulative_sum(skip_nulls=True).over("kind", order_by="price"),
        "call": bh.call("coalesce", [col("sold"), 0]),
    }


def describe(thing):
    """A line for each column of a handle, or of what an expression or a function gives on `sales`."""
    if isinstance(thing, bh.Expr):
        # The other column keeps a row for each of the table's, whatever the expression is.
        thing = bh.table(sales()).select(col("tags"), thing).drop("tags")
    elif not isinstance(thing, bh.Table | bh.Column):
        thing = bh.array(thing(sales()["shop"]))
    table = thing.to_arrow() if isinstance(thing, bh.Table) else pa.table({thing.name: thing.to_arrow()})
    return [
        f"{field.name}: {field.type} {json.dumps(table[field.name].to_pylist(), default=str)}" for field in table.schema
    ]


def record(folder):
    members = json.loads((folder / "members.json").read_text())
    lines = names({name for some in members.values() for name in some.split()})
    (folder / "python.txt").write_text("".join(f"{line}\n" for line in lines))
    (folder / "pickles").mkdir()
    contents = {}
    for name, thing in things_to_pickle().items():
        file = f"{name.replace(' ', '-')}.pickle"
        (folder / "pickles" / file).write_bytes(pickle.dumps(thing))
        contents[file] = describe(thing)
    (folder / "pickles.json").write_text(json.dumps(contents, indent=2) + "\n")


if __name__ == "__main__":
    record(Path(sys.argv[1]))
