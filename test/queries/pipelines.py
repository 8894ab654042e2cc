"""The meaning in Polars of the pipelines that pipelines.ts makes."""

import json
import operator

import polars as pl

TYPES = {"int64": pl.Int64, "int32": pl.Int32, "float64": pl.Float64, "string": pl.String}

FUNCTIONS = {
    "eq": operator.eq,
    "lt": operator.lt,
    "ge": operator.ge,
    "and": operator.and_,
    "or": operator.or_,
    "not": operator.invert,
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "isValid": pl.Expr.is_not_null,
    "over": pl.Expr.over,
    "min": pl.Expr.min,
    "max": pl.Expr.max,
    # Where Arrow's functions differ from Polars', these spell out Arrow's meaning.
    "ifElse": lambda test, yes, no: pl.when(test).then(yes).when(~test).then(no),
    "count": lambda x: x.count().cast(pl.Int64),
    "countDistinct": lambda x: x.drop_nulls().n_unique().cast(pl.Int64),
    "first": lambda x: x.drop_nulls().first(),
    "last": lambda x: x.drop_nulls().last(),
}


def expression(term, schema, is_column=False):
    kind, *parts = term
    if kind == "col":
        return pl.col(parts[0])
    if kind == "lit":
        return pl.lit(parts[0], pl.Int64 if is_column and isinstance(parts[0], int) else None)
    if kind == "rows":
        return pl.len().cast(pl.Int64)
    first = expression(parts[0], schema)
    if kind == "isIn":
        return first.is_in(pl.Series(parts[1], dtype=schema[parts[0][1]], strict=False).implode())
    if kind == "sum":
        wide = first.cast(pl.Int64) if schema[parts[0][1]].is_integer() else first
        return pl.when(first.count() > 0).then(wide.sum())
    return FUNCTIONS[kind](first, *(expression(part, schema) for part in parts[1:]))


def outputs(step, frame):
    return {name: expression(term, frame.schema, is_column=True) for name, term in step["outputs"].items()}


def joined(left, right, step):
    """Every kind of join is put together from the inner one, which Polars and the manual define alike."""
    left_on, right_on, how = step.get("leftOn", []), step.get("rightOn", []), step["how"]
    added = {
        name: name + step["suffix"] if name in left.columns else name for name in right.columns if name not in right_on
    }
    keys = [f"key {i}" for i in range(len(right_on))]
    one = left.with_row_index("left row")
    other = right.rename(added | dict(zip(right_on, keys, strict=True))).with_row_index("right row")
    pairs = one.join(other, left_on=left_on, right_on=keys) if keys else one.join(other, how="cross")
    if "where" in step:
        pairs = pairs.filter(expression(step["where"], pairs.schema))
    if how in ("semi", "anti"):
        return one.join(pairs, on="left row", how=how, maintain_order="left").select(left.columns)
    parts = [pairs]
    if how in ("left", "full"):
        parts.append(one.join(pairs, on="left row", how="anti"))
    if how in ("right", "full"):
        parts.append(other.join(pairs, on="right row", how="anti").rename(dict(zip(keys, left_on, strict=True))))
    return (
        pl.concat(parts, how="diagonal")
        .sort("left row", "right row", nulls_last=True)
        .select(*left.columns, *added.values())
    )


def applied(frames, step):
    frame = frames[step["from"]]
    match step["verb"]:
        case "filter":
            return frame.filter(expression(step["condition"], frame.schema))
        case "withColumns":
            return frame.with_columns(**outputs(step, frame))
        case "select":
            return frame.select(step["names"])
        case "unique":
            return frame.unique(step["names"], keep="first", maintain_order=True)
        case "agg" if step["keys"]:
            return frame.group_by(step["keys"], maintain_order=True).agg(**outputs(step, frame))
        case "agg":
            return frame.select(**outputs(step, frame))
        case "groupHead":
            numbered = frame.with_row_index("row").with_columns(first=pl.col("row").min().over(step["keys"]))
            early = numbered.filter(pl.int_range(pl.len()).over(step["keys"]) < step["rows"])
            return early.sort("first", "row").select(frame.columns)
        case "sort":
            return frame.sort(step["keys"], descending=step["descending"], nulls_last=True, maintain_order=True)
        case "slice":
            return frame.slice(
                max(0, frame.height + step["start"]) if step["start"] < 0 else step["start"], step["rows"]
            )
        case "concat":
            return pl.concat([frame, frames[step["other"]]])
    return joined(frame, frames[step["other"]], step)


def run(text):
    pipeline = json.loads(text)
    frames = [
        pl.DataFrame([pl.Series(each["name"], each["values"], TYPES[each["type"]], strict=False) for each in columns])
        for columns in pipeline["sources"]
    ]
    for step in pipeline["steps"]:
        frames.append(applied(frames, step))
    return frames[-1]
