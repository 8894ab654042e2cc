"""Builds random LazyFrames. Every step but the last keeps a promised order, so that later steps may depend on it."""

import datetime as dt
import random

import polars as pl
from polars_cases import random_frame

COLUMNS = ["k", "i", "j", "f", "g", "b", "s", "m", "d", "c", "e", "l"]


class Builder:
    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.pick = self.chance.choice
        self.names = (f"x{number}" for number in range(1000))

    def flip(self):
        return self.chance.random() < 0.5

    def source(self):
        frame = random_frame(self.chance.random(), self.pick([0, 1, 7, 40, 40, 150]))
        return frame.lazy().select("k", *self.chance.sample(COLUMNS[1:], 7))

    def columns(self, frame, test=lambda dtype: not dtype.is_nested()):
        return [name for name, dtype in frame.collect_schema().items() if test(dtype)]

    def keys(self, frame):
        names = self.columns(frame)
        return self.chance.sample(names, min(len(names), self.pick([1, 1, 2, 3])))

    def column(self, frame, test, otherwise):
        names = self.columns(frame, test)
        return pl.col(self.pick(names)) if names else otherwise

    def number(self, frame, depth=2):
        """Sums and products of these floats are exact, so no result depends on the order of additions."""
        leaf = self.column(frame, lambda dtype: dtype.is_signed_integer() or dtype.is_float(), pl.int_range(pl.len()))
        if depth == 0:
            return leaf

        def inner():
            return self.number(frame, depth - 1)

        return self.pick(
            [
                lambda: leaf,
                lambda: inner() + inner(),
                lambda: inner() - self.pick([1, 0.5]),
                lambda: inner() * self.pick([2, -1, 0.25]),
                lambda: inner() // 2,
                lambda: inner().abs(),
                lambda: inner().fill_null(self.pick([0, inner()])),
                lambda: pl.when(self.condition(frame, depth - 1)).then(inner()).otherwise(self.pick([None, inner()])),
                lambda: self.text(frame).str.len_chars().cast(pl.Int64) + leaf,
            ]
        )()

    def text(self, frame):
        text = self.column(frame, lambda dtype: dtype == pl.String, pl.int_range(pl.len()).cast(pl.String))
        return self.pick([text, text.str.slice(1, 2), text + "!", text.str.strip_chars(), text.fill_null("?")])

    def condition(self, frame, depth=2):
        def inner():
            return self.condition(frame, depth - 1)

        def number():
            return self.number(frame, max(depth - 1, 0))

        leaves = [
            lambda: self.pick([pl.Expr.gt, pl.Expr.le, pl.Expr.ne, pl.Expr.eq_missing])(number(), number()),
            lambda: number() >= self.pick([0, 1, 2]),
            lambda: pl.col(self.pick(self.columns(frame))).is_not_null(),
            lambda: self.text(frame).str.contains(self.pick(["a", "^[ab]", r"\d"])),
            lambda: self.column(frame, lambda dtype: dtype == pl.Date, pl.lit(None, pl.Date)) > dt.date(2020, 1, 1),
            lambda: self.column(frame, lambda dtype: dtype.is_decimal(), number()).is_between(0, 2),
        ]
        combined = [lambda: inner() & inner(), lambda: inner() | inner(), lambda: ~inner()]
        return self.pick(leaves + combined * (depth > 0))()

    def aggregate(self, frame):
        number, other = self.number(frame, 1), pl.col(self.pick(self.columns(frame)))
        some = number.filter(self.condition(frame, 0))
        of_numbers = [number.sum(), number.min(), number.max(), number.median(), some.sum(), some.count()]
        return self.pick([*of_numbers, pl.len(), other.first(), other.last(), other.n_unique(), other.max()])

    def window(self, frame):
        number = self.number(frame, 1)
        value = self.pick([number.cum_sum(), number.shift(), number.rank("min"), self.aggregate(frame)])
        return value.over(self.keys(frame)) if self.flip() else value

    def named(self, make, frame):
        return [make(frame).alias(next(self.names)) for _ in range(self.pick([1, 2, 3]))]

    def sort(self, frame):
        keys = self.keys(frame)
        descending, nulls_last = ([self.flip() for _ in keys] for _ in range(2))
        return frame.sort(keys, descending=descending, nulls_last=nulls_last, maintain_order=True)

    def group_by(self, frame, ordered=True):
        return frame.group_by(self.keys(frame), maintain_order=ordered).agg(self.named(self.aggregate, frame))

    def unique(self, frame, ordered=True):
        return frame.unique(self.keys(frame), keep=self.pick(["first", "last", "none"]), maintain_order=ordered)

    def join(self, frame, ordered=True):
        other = self.source() if self.flip() else frame.filter(self.condition(frame, 0))
        keys = [name for name in self.keys(frame) if other.collect_schema().get(name) == frame.collect_schema()[name]]
        how = self.pick(["inner", "left", "right", "full", "semi", "anti"])
        order = self.pick(["left_right", "right_left"]) if ordered and how not in ("semi", "anti") else "left"
        options = {"suffix": next(self.names), "maintain_order": order if ordered else "none"}
        if not keys:
            return frame.join(other.head(3), how="cross", **options)
        coalesce = self.pick([None, True, False])
        return frame.join(other.head(20), on=keys, how=how, nulls_equal=self.flip(), coalesce=coalesce, **options)

    def explode(self, frame):
        lists = self.columns(frame, lambda dtype: dtype == pl.List)
        return frame.explode(lists[0], empty_as_null=self.flip(), keep_nulls=self.flip()) if lists else frame

    def step(self, frame):
        return self.pick(
            [
                lambda frame: frame.filter(self.condition(frame)),
                lambda frame: frame.with_columns(self.named(self.pick([self.number, self.condition]), frame)),
                lambda frame: frame.with_columns(self.named(self.window, frame)),
                lambda frame: frame.select(*self.keys(frame), *self.named(self.text, frame)),
                lambda frame: frame.slice(self.pick([0, 2, -9]), self.pick([1, 12, 100])),
                lambda frame: pl.concat([frame, frame.filter(self.condition(frame, 0))]),
                lambda frame: frame.with_row_index(next(self.names)),
                *(self.sort, self.group_by, self.unique, self.join, self.explode),
            ]
        )(frame)


def random_query(seed):
    """The query, and whether it promises the order of its rows."""
    builder = Builder(seed)
    frame = builder.source()
    for _ in range(builder.pick([1, 2, 3, 4])):
        frame = builder.step(frame)
    if builder.flip():
        return frame, True
    if builder.chance.random() < 0.2:
        return frame.select(builder.named(builder.aggregate, frame)), True
    return builder.pick([builder.group_by, builder.unique, builder.join])(frame, ordered=False), False
