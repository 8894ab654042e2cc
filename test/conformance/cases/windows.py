import itertools
import math
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from harness import (
    EDGES,
    MODERATE,
    SMALL,
    among,
    between,
    example,
    float_sum,
    from_plain,
    plain_type,
    rule,
    ulps,
    within,
)
from harness.layouts import select
from harness.oracle import wide_type

NAN, INF = float("nan"), float("inf")


def is_float(call):
    return pa.types.is_floating(plain_type(call.type))


rule("cumulative_*", options=[{"skip_nulls": True}, {"start": 2}, {"start": 3, "skip_nulls": True}])
rule("cumulative_sum* cumulative_mean", compare=float_sum)
rule("cumulative_sum*", when=is_float, values=[MODERATE, among(1.5, -2.0, 0.0, -0.0, 3.0, 8.0, INF), SMALL])
rule("cumulative_prod*", when=is_float, values=[between(0.98, 1.02), among(1.0, -1.0, 0.0, 1.0, NAN, INF)])
rule("cumulative_prod*", when=is_float, compare=within(relative=1e-12))
rule("cumulative_prod*", when=lambda call: plain_type(call.type) == pa.float32(), compare=within(relative=1e-4))
rule(
    "cumulative_prod_checked",
    when=lambda call: not is_float(call),
    values=[EDGES, between(1, 1), among(1, 0, 2), SMALL],
)
rule("cumulative_mean", values=[MODERATE, SMALL])
example("cumulative_sum", [pa.array([1, 2])], pa.ArrowInvalid, start=1.5)
example("cumulative_sum", [pa.array([1, 2], pa.int8())], pa.ArrowInvalid, start=300)
example("cumulative_sum", [pa.array([0.1, 0.2, 0.3])], pa.array([0.1, 0.1 + 0.2, 0.6]))
example("cumulative_sum", [pa.array([1e100, 1.0, -1e100])], pa.array([1e100, 1e100, 1.0]))
example("cumulative_sum", [pa.array([1.0, INF, 1.0, -INF, 1.0])])
example("cumulative_sum_checked", [pa.array([127, None, 2], pa.int8())])
example("cumulative_sum_checked", [pa.array([-100] + [0] * 7 + [100, 100] + [0] * 7, pa.int8())])
example("cumulative_prod", [pa.array([0.0] + [1e200] * 40)])
example("cumulative_prod", [pa.array([5e-324, 2.0**600, 2.0**600, 2.0**1000])])


def is_decimal(call):
    return pa.types.is_decimal(plain_type(call.type))


def digits_of(values):
    """Decimals as whole numbers of their last digit, whose arithmetic is exact."""
    return values.view(pa.binary(values.type.byte_width)).to_pylist()


def exactly(what, parts, type):
    """The sum, least or greatest of each list of `digits_of` decimals. In place of a list, None gives a null."""
    fold = {"sum": sum, "min": min, "max": max}[what]
    if what == "sum":
        type = pa.decimal256(76, type.scale) if type.byte_width == 32 else pa.decimal128(38, type.scale)
    results = [part if part is None else fold(int.from_bytes(x, "little", signed=True) for x in part) for part in parts]
    if any(abs(result or 0) >= 10**type.precision for result in results):
        raise pa.ArrowInvalid("overflow")
    stored = [
        result if result is None else result.to_bytes(type.byte_width, "little", signed=True) for result in results
    ]
    return pa.array(stored, pa.binary(type.byte_width)).view(type)


def accumulated(call):
    values, what = call.plain(0), call.name.split("_")[1]
    if what == "mean":
        floats = pa.array([value if value is None else float(value) for value in values.to_pylist()], pa.float64())
        return pc.cumulative_mean(floats, skip_nulls=call.options.get("skip_nulls", False))
    start = digits_of(pa.array([Decimal(call.options["start"])], values.type)) if "start" in call.options else []
    digits = digits_of(values)
    valid = [value is not None for value in digits]
    shown = valid if call.options.get("skip_nulls") else itertools.accumulate(valid, min)
    parts = [[*start, *filter(None, digits[: row + 1])] if is_shown else None for row, is_shown in enumerate(shown)]
    return exactly(what, parts, values.type)


rule(
    "cumulative_sum* cumulative_min cumulative_max cumulative_mean",
    when=is_decimal,
    max_length=300,
    oracle=accumulated,
    reason="pyarrow's running functions take no decimals.",
)

rule("pairwise_diff*", options=[{"period": period} for period in (1, -2, 0, 40, 10**12)])
rule(
    "pairwise_diff*",
    when=lambda call: getattr(call.type, "precision", 0) in (38, 76),
    skip=True,
    reason="The difference needs one digit more than the type can have, so no value would be compared.",
)
# pyarrow ignores the offset of this slice.
example("pairwise_diff", [pa.array([99, 1, 4, 9, 16])[1:]], pa.array([None, 3, 5, 7]))
FLAGS = pa.array([True, False, None, True, True, False, None, True])
example("fill_null_forward", [FLAGS[3:]], pa.array([True, True, False, False, True]))


def shifted(call):
    values, periods = call.plain(0), call.options.get("periods", 1)
    fill = (
        pa.array([call.options["fill_value"]], values.type)
        if "fill_value" in call.options
        else pa.nulls(1, values.type)
    )
    rows = np.arange(len(values)) - periods
    rows = np.where((rows >= 0) & (rows < len(values)), rows, len(values))
    return from_plain(select(pa.concat_arrays([values, fill]), rows), call.type)


def fills_for(types):
    return [{"fill_value": 7}] if pa.types.is_integer(types[0]) else [{"fill_value": "x"}] * (types[0] == pa.string())


rule("shift", options=[{"periods": periods} for periods in (2, -1, 0, 300)], types=[(pa.int64(),), (pa.string(),)])
rule("shift", options=fills_for)
rule("shift", oracle=shifted, reason="pyarrow has no shift.")


def rolled(call):
    values, what, window = call.plain(0), call.name.removeprefix("rolling_"), call.options["window"]
    least = call.options.get("min_periods", window)
    if pa.types.is_temporal(values.type):
        values = values.view(pa.int32() if values.type.bit_width == 32 else pa.int64())
    windows = [values[max(0, row + 1 - window) : row + 1] for row in range(len(values))]
    if what == "mean":
        floats = [list(map(float, part.drop_null().to_pylist())) for part in windows]
        means = [math.fsum(each) / len(each) if len(each) >= max(least, 1) else None for each in floats]
        return pa.array(means, pa.float64())
    if is_decimal(call):
        parts = [list(filter(None, digits_of(part))) for part in windows]
        return exactly(what, [part if len(part) >= max(least, what != "sum") else None for part in parts], values.type)
    aggregate = getattr(pc, what)
    type = aggregate(values).type
    result = pa.array([aggregate(part, min_count=least).as_py() for part in windows], type)
    return result.view(call.plain(0).type) if what != "sum" else result


WINDOWS = [{"window": 3}, {"window": 1}, {"window": 5, "min_periods": 0}, {"window": 70, "min_periods": 2}]
rule("rolling_*", options=WINDOWS, max_length=300, oracle=rolled, reason="pyarrow has no rolling functions.")
rule("rolling_sum", when=is_float, values=[among(1.5, -2.25, 3.0, 1024.0, 7.0, 0.125, 5.0, INF, -INF, NAN), SMALL])
rule("rolling_min rolling_max", when=is_float, values=[MODERATE, among(1.5, -2.0, 0.0, INF, -INF, NAN, NAN)])
rule("rolling_mean", values=[between(0, 1000), SMALL], compare=ulps(2))
example(
    "rolling_sum", [pa.array([1.0, NAN, INF, 1e300, 2.0, 3.0])], pa.array([None, NAN, NAN, INF, 1e300, 5.0]), window=2
)
example("rolling_sum", [pa.array([1])], pa.ArrowInvalid, window=0)
example("rolling_sum", [pa.array([1])], pa.ArrowInvalid, window=2, min_periods=3)


# pyarrow moves rows of few types in these ways. For the others it moves row numbers, and the values follow.


def lacks_kernel(call):
    plain = plain_type(call.type)
    return (
        pa.types.is_nested(plain)
        or pa.types.is_duration(plain)
        or "interval" in str(plain)
        or wide_type(plain) != plain
    )


def numbered(values):
    return pa.array(np.arange(len(values)), mask=values.is_null().to_numpy(zero_copy_only=False))


def filled(call):
    values = call.plain(0)
    return from_plain(values.take(call.pyarrow([numbered(values)])), call.type)


def replaced(call):
    if call.args[0].type != call.args[2].type:
        raise pa.ArrowNotImplementedError("unlike types")
    values, others = call.plain(0), call.plain(2)
    numbers = pa.array(np.arange(len(others)) + len(values))
    mask = call.args[1] if isinstance(call.args[1], pa.Scalar) else call.plain(1)
    rows = call.pyarrow(
        [pa.array(np.arange(len(values))), mask, numbers[0] if isinstance(call.args[2], pa.Scalar) else numbers]
    )
    return from_plain(pa.concat_arrays([values, others]).take(rows), call.type)


def listed(call):
    values = call.plain(0)
    lists = call.pyarrow([pa.array(np.arange(len(values)))])
    return pa.ListArray.from_arrays(lists.offsets, from_plain(values.take(lists.values), call.type))


for names, oracle in [("fill_null_*ward", filled), ("replace_with_mask", replaced), ("hash_list", listed)]:
    rule(names, when=lacks_kernel, oracle=oracle, reason="pyarrow has no kernel for these types.")

rule(
    "drop_null",
    when=lambda call: pa.types.is_union(call.type) or pa.types.is_run_end_encoded(call.type),
    oracle=lambda call: from_plain(call.plain(0).take(numbered(call.plain(0)).drop_null()), call.type),
    reason="pyarrow keeps the nulls of types that have no validity bitmap.",
)
