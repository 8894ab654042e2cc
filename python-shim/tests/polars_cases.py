"""A frame of awkward values, and the expressions over it that the engine must answer as Polars does."""

import datetime as dt
import math
import random
from decimal import Decimal
from zoneinfo import ZoneInfo

import polars as pl
from broadhead.polars import Engine
from polars.testing import assert_frame_equal

STRICT = Engine(raise_on_fail=True)
SIZES = pl.Enum(["small", "medium", "large"])
NAN, INF = math.nan, math.inf

WORDS = ["", "a", "ab", "Straße", " a b\u2003", "a,b,,c", "12", "-7", "+3", "0x1f", "\u0663", "x\ny", "é" * 20, "50%_"]
WORDS += ["-.5e1", "1.", "-Inf", " 1", "1e999", "nan(1)", "\u0130z"]
MOMENTS = [
    dt.datetime(1969, 12, 31, 23, 59, 59, 999_999),
    dt.datetime(2020, 2, 29, 12, 30, 15, 123_456),
    dt.datetime(2021, 1, 3),
    dt.datetime(2024, 3, 31, 1, 30),
    dt.datetime(1900, 1, 31, 6),
]
VALUES = {
    "k": (pl.Int32, [0, 1, 2, 3]),
    "i": (pl.Int64, [0, 1, -1, 2, 7, -7, 49, 300, 2**40]),
    "j": (pl.Int32, [0, 1, -1, 3, -4, 100, 2**31 - 1]),
    "u": (pl.UInt8, [0, 1, 2, 200, 255]),
    "f": (pl.Float64, [0.0, -0.0, 0.5, 1.5, 2.5, -2.5, 0.125, 49.0, NAN, INF, -INF]),
    "g": (pl.Float64, [0.25, -1.75, 3.0, 1024.5, 0.0, 7.0]),
    "h": (pl.Float32, [0.5, -1.25, 3.0, NAN]),
    "b": (pl.Boolean, [True, False]),
    "s": (pl.String, WORDS),
    "m": (pl.Decimal(10, 2), [Decimal(text) for text in ["0.05", "0.15", "0.25", "-0.25", "1.50", "2.50", "-19.99"]]),
    "d": (pl.Date, [moment.date() for moment in MOMENTS]),
    "t": (pl.Datetime("us"), MOMENTS),
    "z": (pl.Datetime("ms", "Europe/London"), [moment.replace(tzinfo=dt.timezone.utc) for moment in MOMENTS[1:4]]),
    "c": (pl.Categorical, ["pear", "apple", "fig"]),
    "e": (SIZES, ["large", "small", "medium"]),
    "l": (pl.List(pl.Int64), [[], [1], [2, None, 3], [7, 7]]),
    "r": (pl.Struct({"x": pl.Int64, "y": pl.String}), [{"x": 1, "y": "a"}, {"x": None, "y": "b"}]),
}


def random_frame(seed, rows):
    """Every column has nulls. `n` numbers the rows, and there are two chunks."""
    chance = random.Random(seed)

    def chunk(length):
        return pl.DataFrame(
            pl.Series(name, [chance.choice([*values, None]) for _ in range(length)], dtype)
            for name, (dtype, values) in VALUES.items()
        )

    return pl.concat([chunk(rows // 3), chunk(rows - rows // 3)], rechunk=False).with_row_index("n")


def assert_same(query, ordered=True, engine=STRICT):
    """Floats may differ in their last bits, since sums have another order and elementary functions another library."""
    ours, theirs = query.collect(engine=engine), query.collect(engine="streaming")
    if not ordered:
        keys = [name for name, dtype in theirs.schema.items() if not dtype.is_float()]
        keys += [pl.col(name).round_sig_figs(9) for name, dtype in theirs.schema.items() if dtype.is_float()]
        ours, theirs = ours.sort(keys), theirs.sort(keys)
    for single, tolerance in ((False, 1e-13), (True, 1e-6)):
        names = [name for name, dtype in theirs.schema.items() if (dtype == pl.Float32) == single]
        assert_frame_equal(ours.select(names), theirs.select(names), rel_tol=tolerance, abs_tol=0)
    assert ours.schema == theirs.schema
    return ours


n, k, i, j, u, f, g, h, b, s, m, d, t, z, c, e, lists, r = map(pl.col, ["n", *VALUES])
DAY, HOURS = dt.timedelta(days=1), dt.timedelta(hours=-5)

# fmt: off
ROW_WISE = {
    "arithmetic": [
        i + j, j + 1, j * j, u - 3, u + 300, b + b, j + 1.5, h * 2, h + g, i * j + i, i - i * j, g * g - f, -i, -m,
        i / j, f / g, (i / 49).floor(), h / 3, i // j, i // 2, f // 2, g // f, i % j, j % 3, f % 2, g % f, u // k, i**2,
        f**2, f**0.5, 2**g, g**k, i.abs(), f.abs(), m.abs(), i.sign(), f.sign(), f.floor(), f.ceil(), i.floor(),
        f.round(), (g / 7).round(2), h.round(1), f.round(0, "half_away_from_zero"), f.sqrt(), i.sqrt(), g.exp(),
        f.log(), g.log10(), g.log1p(), g.sin(), g.cos(), g.tan(), g.tanh(), f.arcsin(), f.arctan(), pl.arctan2(f, g),
        g.degrees(), g.radians(), pl.sum_horizontal(i, j), pl.sum_horizontal(f, g, ignore_nulls=False),
        pl.mean_horizontal(i, g),
    ],
    "decimals": [
        m + m, m - 1, m + i, m * m, m * 2, m * Decimal("0.1"), m * 1.5, m / 10, m / 3, m / m.shift(), 1 / m, m.round(1),
        m.floor(), m.ceil(), m > 1, m == Decimal("0.250"), m.cast(pl.Int64), m.cast(pl.Float64), m.cast(pl.String),
        m.cast(pl.Decimal(10, 1)), m.cast(pl.Decimal(3, 2), strict=False), j.cast(pl.Decimal(20, 3)), m.fill_null(0),
    ],
    "comparisons": [
        i > j, i == f, f > 1, f <= g, f >= f.shift(), f == f.shift(), f != NAN, f < NAN, h > 0.1, s < "b", b > False,
        s == c, c > "b", e > "small", e <= e.shift(), e == "large", d > dt.date(2020, 1, 1), t <= d,
        t.dt.time() > dt.time(6), z < MOMENTS[2].replace(tzinfo=ZoneInfo("Europe/London")), i.eq_missing(j),
        f.ne_missing(g), i.is_between(0, j), f.is_between(0, 2.5, "left"), i.is_in([1, 7, None]),
        i.is_in([1, None], nulls_equal=True), f.is_in([NAN, 0.0]), s.is_in(["a", ""]), c.is_in(["fig"]),
        e.is_in(["small"]), i.is_in([]), d.is_in([dt.date(2021, 1, 3)]), pl.max_horizontal(f, g),
        pl.min_horizontal(i, j, 3),
    ],
    "conditions": [
        b & (i > 0), b | (i > 0), b ^ (i > 0), ~b, i & j, i | 1, ~j, pl.any_horizontal(b, i > 0), f.is_null(),
        f.is_nan(), f.is_not_nan(), f.is_finite(), i.is_infinite(), lists.is_not_null(), pl.when(b).then(i),
        pl.when(b).then(1), pl.when(i > 1).then(s).when(b).then(pl.lit("x")).otherwise(c),
        pl.when(b).then(e).otherwise(pl.lit("small")), pl.when(b).then(m).otherwise(0), pl.when(b).then(lists),
        i.fill_null(j), s.fill_null("?"), c.fill_null("none"), f.fill_nan(0), pl.coalesce(i, j, g), f.clip(0, 2),
        i.clip(upper_bound=5), i.replace([1, 7], [10, None]), s.replace("a", "b"),
        k.replace_strict({0: "zero", 1: "one"}, default="many"), pl.lit(None), pl.lit(DAY),
    ],
    "casts": [
        s.cast(pl.Float64, strict=False), i.cast(pl.Int8, strict=False), i.cast(pl.UInt8, wrap_numerical=True),
        j.cast(pl.Int64), i.cast(pl.Float32), f.cast(pl.Int32, strict=False), g.cast(pl.Int64), f.cast(pl.Float32),
        f.cast(pl.Boolean), i.cast(pl.Boolean), b.cast(pl.Int8), b.cast(pl.Float64), i.cast(pl.String),
        b.cast(pl.String), d.cast(pl.String), c.cast(pl.String), s.cast(pl.Int32, strict=False),
        s.cast(pl.UInt8, strict=False), s.cast(pl.Categorical), e.cast(pl.Categorical), e.cast(pl.String).cast(SIZES),
        s.cast(SIZES, strict=False), d.cast(pl.Int32), t.cast(pl.Int64), k.cast(pl.Date), d.cast(pl.Datetime("ms")),
        t.cast(pl.Date), z.cast(pl.Date), t.cast(pl.Datetime("ms")), t.cast(pl.Datetime("ns")),
    ],
    "strings": [
        s.str.to_uppercase(), s.str.to_lowercase(), s.str.zfill(4), s.str.to_integer(strict=False),
        s.str.contains_any(["b", "%"]), s.str.len_bytes(), s.str.len_chars(), s.str.starts_with("a"),
        s.str.ends_with(""), s.str.contains("a"), s.str.contains(".", literal=True), s.str.contains(r"^\d+$"),
        s.str.contains(r"[a-c]\s|x.y"), s.str.contains("(?i)STRA"), s.str.contains("(?s)^a.*c$"),
        s.str.contains("(?s)x.*y"), s.str.contains("(?s)^50%_$"), s.str.contains(""), s.str.find("b"),
        s.str.find("[eß]"), s.str.count_matches(","), s.str.count_matches(r"\D+"), s.str.replace("a", "<>"),
        s.str.replace_all("[aé]", ""), s.str.replace_all(",", ";", literal=True), s.str.slice(1), s.str.slice(1, 2),
        s.str.slice(-3, 2), s.str.slice(-2, 5), s.str.head(2), s.str.head(-1), s.str.tail(2), s.str.tail(-1),
        s.str.tail(0), s.str.strip_chars(), s.str.strip_chars_start("aé"), s.str.strip_chars_end(),
        s.str.strip_prefix("a"), s.str.strip_suffix("ße"), s.str.pad_start(4, "é"), s.str.pad_end(3), s.str.split(","),
        s + "!", pl.concat_str(s, i, c, separator="-"), pl.concat_str(s, k, separator="-", ignore_nulls=True),
        pl.format("é{}: {}", s, k),
    ],
    "times": [
        t.dt.month_start(), t.dt.month_end(), d.dt.month_end(), d.dt.days_in_month(),
        t + pl.duration(days=k, minutes=3), (t - t.shift()) * k, (t - t.shift()) / DAY,
        d.dt.strftime("%d.%m.%Y").str.to_date("%d.%m.%Y"), t.dt.strftime("%F %T").str.to_datetime("%Y-%m-%d %H:%M:%S"),
        d.dt.year(), t.dt.iso_year(), d.dt.quarter(), z.dt.month(), d.dt.week(), t.dt.weekday(), z.dt.day(),
        d.dt.ordinal_day(), d.dt.is_leap_year(), z.dt.hour(), t.dt.minute(), t.dt.second(), t.dt.millisecond(),
        t.dt.microsecond(), t.dt.nanosecond(), z.dt.date(), z.dt.time(), t.dt.epoch("s"), d.dt.timestamp("ms"),
        d - d.shift(), t - t.shift(), t + DAY, d + HOURS, d - DAY, (t - t.shift()).dt.total_hours(),
        (z - z.shift()).dt.total_microseconds(), t.dt.truncate("7h"), t.dt.truncate("15m"), d.dt.truncate("1w"),
        d.dt.truncate("3d"), t.dt.truncate("1mo"), d.dt.truncate("2q"), t.dt.truncate("1y"), d.dt.month_start(),
        d.dt.offset_by("1mo"), t.dt.offset_by("-1y2d3h"), z.dt.convert_time_zone("Asia/Tokyo"),
        z.dt.replace_time_zone(None), t.dt.replace_time_zone("UTC"), t.dt.strftime("%Y-%m-%d %H:%M:%S"),
        z.dt.strftime("%a %b %j %T"), d.dt.strftime("%y%B"),
    ],
    "nested": [
        lists.list.len(), lists.list.first(), lists.list.last(), lists.list.get(1, null_on_oob=True),
        lists.list.contains(7), lists.list.contains(i), lists.list.head(1), lists.list.slice(1, 5), r.struct.field("y"),
        pl.struct(i, s),
    ],
}

WINDOWS = [
    i.cum_sum(reverse=True), f.cum_max(reverse=True), s.reverse(), g.fill_null(strategy="mean"), g.rolling_std(3),
    j.rolling_var(4, min_samples=2, ddof=0), g.rolling_max(3, center=True), i.rolling_sum(2, min_samples=0),
    g.ewm_mean(alpha=0.5), g.rolling_sum_by(n.cast(pl.Date), "1w"),
    g.rolling_mean_by((n % 7).cast(pl.Date), "2d", closed="left"), i.cum_sum(), u.cum_sum(), f.cum_sum(), g.cum_sum(),
    b.cum_sum(), f.cum_max(), j.cum_min(), d.cum_max(), s.cum_count(), k.cum_prod(), i.shift(), s.shift(-2),
    i.shift(2, fill_value=0), u.diff(), g.diff(2), t.diff(), g.pct_change(), f.forward_fill(), s.backward_fill(),
    i.fill_null(strategy="max"), f.fill_null(strategy="one"), f.rank(), f.rank("min", descending=True),
    s.rank("dense", descending=True), e.rank("max"), i.rank("ordinal"), i.rank("ordinal", descending=True),
    i.rolling_sum(3), g.rolling_mean(3, min_samples=1), f.rolling_sum(2), f.rolling_max(2),
    j.rolling_min(4, min_samples=2), pl.int_range(pl.len()), g - g.mean(), i.max() - i,
]

AGGREGATES = [
    pl.corr(g, i), f.max_by(f), e.min_by(e), s.max_by(n), i.min_by(-n.cast(pl.Int64)), pl.len(), i.count(),
    s.null_count(), f.has_nulls(), f.n_unique(), c.n_unique(), s.drop_nulls().n_unique(), i.sum(), j.sum(), u.sum(),
    b.sum(), g.sum(), f.sum(), h.sum(), m.sum(), (t - t.min()).max(), k.product(), i.mean(), b.mean(), g.mean(),
    m.mean(), h.mean(), f.min(), f.nan_max(), s.max(), c.min(), e.max(), d.min(), m.max(), b.min(), g.std(), j.var(0),
    f.std(), i.median(), g.median(), m.median(), h.median(), g.quantile(0.5), i.quantile(0.3, "linear"),
    f.quantile(0.8, "lower"), f.quantile(0.9, "higher"), g.quantile(0.25, "midpoint"), s.first(), e.last(),
    lists.first(), i.first(ignore_nulls=True), i.drop_nulls().last(), b.any(), b.all(), b.any(ignore_nulls=False),
    i.filter(b).sum(), i.filter(b).len(), s.filter(b).first(), k.filter(i > 0).n_unique(),
    b.filter(i > 0).all(ignore_nulls=False), g.sum() / i.count(), (g - g.mean()).abs().max(), i.diff().min(),
    g.filter(g > g.mean()).mean(),
]
# fmt: on
