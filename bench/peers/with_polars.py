"""Each query is lazy, and runs on both of Polars' engines. One that is given in a tuple is eager."""

from typing import ClassVar

import polars as pl
from polars import col

from .peer import Peer


def selected(*expressions):
    return lambda t: t.select(*expressions)


def grouped(keys, *aggregates):
    return lambda t: t.group_by(keys).agg(*aggregates)


def joined(key, how="inner"):
    return lambda t, u: t.join(u, on=key, how=how)


def pivoted(aggregate):
    # Only a DataFrame finds the labels itself, as Broadhead does.
    return lambda t: t.collect().pivot("s", index="k", values="a", aggregate_function=aggregate, sort_columns=True)


class Polars(Peer):
    name, version = "Polars", pl.__version__
    queries: ClassVar = {
        "sum*": selected(pl.first().sum()),
        "extremes": selected(col.a.min().alias("min"), col.a.max()),
        "compare*": selected(col.a > 499),
        "multiply*": selected(col.a * 3),
        "cast": selected(col.a.cast(pl.Float64)),
        "filter*": lambda t: t.filter("keep").select("a"),
        "take": lambda t, u: t.select(col.a.gather(u.collect()["index"])),
        "fused*": lambda t: t.filter(col.a > 499).select((col.a * col.b).sum()),
        "tour*": lambda t: (
            t.filter(col.delay > 15).group_by("origin").agg(col.delay.count().alias("late"), col.delay.mean())
        ),
        "cumulative sum": selected(col.a.cum_sum()),
        "ln": selected(col.x.log()),
        "sin": selected(col.x.sin()),
        "argsort two keys": selected(pl.arg_sort_by("k", "x")),
        "argsort*": selected(pl.first().arg_sort()),
        "top 100": selected(col.x.top_k(100)),
        "median": selected(col.x.median()),
        "rank": selected(col.x.rank("ordinal")),
        "rolling max": selected(col.x.rolling_max(100, min_samples=1)),
        "rolling mean by time": selected(col.x.rolling_mean_by("time", "1d")),
        "rolling max by time": selected(col.x.rolling_max_by("time", "90d")),
        "running sum by group": selected(col.a.cum_sum().over("k")),
        "unique": lambda t: t.unique(),
        "value_counts": grouped("k", pl.len()),
        "group sum*": lambda t: t.group_by(t.collect_schema().names()[0]).sum(),
        "group variance": grouped("k", col.x.var(ddof=0)),
        "join": joined("k"),
        "as-of join": lambda t, u: t.join_asof(u, on="at"),
        "as-of join, by*": lambda t, u: t.join_asof(u, on="at", by="k", check_sortedness=False),
        "join to intervals": lambda t, u: t.join_where(u, col.k >= col.start, col.k < col.end),
        "explode": lambda t: t.explode("items"),
        "pivot, sums*": (pivoted("sum"),),
        "pivot, a row*": (pivoted(None),),
        "contains": selected(col.text.str.contains("kato", literal=True)),
        "regex match": selected(col.text.str.contains("k[aeiou]+t.*[0-9]")),
        "upper": selected(col.text.str.to_uppercase()),
        "year": selected(col.time.dt.year()),
        "strftime": selected(col.time.dt.strftime("%Y-%m-%d %H:%M")),
        "strptime": selected(col.text.str.to_datetime("%Y-%m-%d %H:%M:%S", time_unit="us", cache=False)),
        "assume_timezone": selected(col.time.dt.replace_time_zone("America/New_York")),
        "db group q1": grouped("id1", col.v1.sum()),
        "db group q2": grouped(["id1", "id2"], col.v1.sum()),
        "db group q3": grouped("id3", col.v1.sum(), col.v3.mean()),
        "db group q4": grouped("id4", col("v1", "v2", "v3").mean()),
        "db group q5": grouped("id6", col("v1", "v2", "v3").sum()),
        "db group q6": grouped(["id4", "id5"], col.v3.median().alias("median"), col.v3.std()),
        "db group q7": grouped("id3", col.v1.max() - col.v2.min()),
        "db group q8": lambda t: t.group_by("id6").agg(col.v3.top_k(2)).explode("v3"),
        "db group q9": grouped(["id2", "id4"], pl.corr("v1", "v2") ** 2),
        "db group q10": grouped([f"id{i}" for i in range(1, 7)], col.v3.sum(), pl.len()),
        "db join q1": joined("id1"),
        "db join q2": joined("id2"),
        "db join q3": joined("id2", "left"),
        "db join q4": joined("id5"),
        "db join q5": joined("id3"),
    }

    def load(self, tables):
        return [pl.from_arrow(table).lazy() for table in tables]

    def idioms(self, query, tables):
        if isinstance(query, tuple):
            return super().idioms(query, tables)
        plan = query(*tables)
        return [lambda engine=engine: plan.collect(engine=engine) for engine in ("in-memory", "streaming")]

    def export(self, result):
        return result.to_arrow(compat_level=pl.CompatLevel.newest())
