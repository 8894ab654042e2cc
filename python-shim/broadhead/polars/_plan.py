"""Reads Polars' optimised plan, through its unstable visitor."""

from __future__ import annotations

import contextlib
import functools
import re
from collections.abc import Iterator
from typing import Any

import polars as pl

from ._coverage import Unsupported
from ._dtypes import Dtype

# Polars raises the first number when the nodes change, and the second when it only adds to them.
KNOWN_VERSION = (16, 2)

Schema = dict[str, Dtype]


@contextlib.contextmanager
def _if_hidden() -> Iterator[None]:
    try:
        yield
    except NotImplementedError as error:
        raise Unsupported(f"a part that Polars does not show to other engines ({error})") from None


class Plan:
    """The visitor has one current node, which is also the schema by which it types expressions."""

    def __init__(self, frame: pl.LazyFrame, optimizations: pl.QueryOptFlags) -> None:
        flags = optimizations._pyoptflags.copy()
        # The engine finds common subexpressions itself, and needs no columns for them.
        flags.comm_subexpr_elim = False
        self._frame = frame._ldf.with_optimizations(flags)
        self._visitor = self._frame.visit()
        self.root: int = self._visitor.get_node()
        self.version: tuple[int, int] = self._visitor.version()

    @property
    def is_known(self) -> bool:
        return self.version[0] == KNOWN_VERSION[0] and self.version >= KNOWN_VERSION

    def node(self, place: int) -> Any:
        self._visitor.set_node(place)
        with _if_hidden():
            return self._visitor.view_current_node()

    def leaves(self) -> list[Any]:
        seen, waiting, found = set(), [self.root], []
        while waiting:
            if (place := waiting.pop()) not in seen:
                seen.add(place)
                waiting += (inputs := self.inputs(place))
                found += [] if inputs else [self.node(place)]
        return found

    def inputs(self, place: int) -> list[int]:
        self._visitor.set_node(place)
        return list(self._visitor.get_inputs())

    def schema(self, place: int) -> Schema:
        self._visitor.set_node(place)
        return self._visitor.get_schema()

    def expression(self, place: int) -> Any:
        with _if_hidden():
            return self._visitor.view_expression(place)

    def dtype(self, expression: int, node: int) -> Dtype:
        """The type of an expression over a node's columns."""
        self._visitor.set_node(node)
        return self._visitor.get_dtype(expression)

    @functools.cached_property
    def has_nanosecond_literal(self) -> bool:
        """The visitor cuts times to Python's microseconds. Only the plan's text shows whether digits are lost."""
        return re.search(r":\d\d\.\d{9}", self._frame.describe_optimized_plan()) is not None

    @functools.cached_property
    def validates_a_join(self) -> bool:
        """The visitor hides `validate`. In Polars' physical plan, such a join has keys but does not stream."""
        unoptimised = self._frame.with_optimizations(pl.QueryOptFlags.none()._pyoptflags)
        physical = unoptimised.to_dot_streaming_phys(False)
        return re.search(r'label="in-memory-join\\nleft_on:\\n(?!\\n).*how: (?!ASOF|IEJOIN)', physical) is not None
