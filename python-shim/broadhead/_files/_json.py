"""JSON Lines, and JSON arrays of objects. Each block of the file is parsed alone, and the types are then reconciled."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from ._cells import block_matches, first_cast, head
from ._common import BATCH_BYTES, BOM, SCAN_HINT, schema_types, whole_lines
from ._dates import Dates, read_iso, stray_date
from ._json_records import LONG_INTEGER, Record, column_of, first_rounded, keeps_digits, records
from ._lending import lent
from ._numbers import DecimalMark
from ._spellings import Spelling, few, is_rounded, stays_text

if TYPE_CHECKING:
    from ._reading import Source, Tables

_SAMPLE_BYTES = 16_000
# Before version 27, pyarrow misplaces the nulls that start a list, unless it is told the list's type.
_MISREADS_LISTS = int(pa.__version__.split(".")[0]) < 27


def _retyped(column: Any, choose: Callable[[Any], pa.DataType]) -> pa.DataType:
    """The column's type, with the one that `choose` gives for each of the flat columns inside it."""
    type = column.type
    if pa.types.is_struct(type):
        return pa.struct(
            [(field.name, _retyped(child, choose)) for field, child in zip(type, column.flatten(), strict=True)]
        )
    return pa.list_(_retyped(pc.list_flatten(column), choose)) if pa.types.is_list(type) else choose(column)


def _spelled_type(leaf: Any) -> pa.DataType:
    """Dates stay text until all rows are known."""
    return pa.string() if pa.types.is_timestamp(leaf.type) else leaf.type


def _final_type(leaf: Any) -> pa.DataType:
    narrower = None
    if leaf.type == pa.string():
        narrower = read_iso(leaf)
    elif leaf.type == LONG_INTEGER:
        narrower = first_cast(leaf, [pa.int64(), pa.uint64()])
    return leaf.type if narrower is None else narrower.type


def _huge_as_integer(leaf: Any) -> pa.DataType:
    is_huge = leaf.type == pa.float64() and (pc.max(pc.abs(leaf)).as_py() or 0) >= 2.0**53
    return LONG_INTEGER if is_huge else leaf.type


def _fault_in(name: str, cause: object) -> ValueError:
    return ValueError(
        f"in the column {name!r}, {str(cause).rstrip('.')}. To read it as JSON text, name it as a string in `types`."
    )


class _Parser:
    """Turns blocks into tables in which each value is still as JSON has it."""

    def __init__(self, types: dict[str, pa.DataType]) -> None:
        self._types = types
        # For each column that has values of several kinds, one that stands out.
        self.strays: dict[str, str] = {}
        # For each column of floats, a whole number that it does not hold exactly.
        self.rounded: dict[str, str] = {}

    def _note_rounding(self, name: str, values: list[Any]) -> None:
        if name not in self._types and (value := first_rounded(values)) is not None:
            self.rounded.setdefault(name, str(value))

    def tables(self, stream: pa.NativeFile, size: int) -> Iterator[pa.Table]:
        start = stream.read(size).removeprefix(BOM)
        if start.startswith((b"\xff\xfe", b"\xfe\xff")):
            raise ValueError("it is UTF-16, but JSON must be UTF-8.")
        blocks = itertools.chain([start], iter(functools.partial(stream.read, size), b""))
        if start.lstrip().startswith(b"["):
            yield from map(self._from_records, filter(None, records(blocks, self._types, is_array=True)))
            return
        line = 1
        for block in whole_lines(blocks):
            if not block.isspace():
                table = self._with_pyarrow(block)
                yield self._from_records(*records([block], self._types, line)) if table is None else table
            line += block.count(b"\n")

    def _from_records(self, rows: list[Record]) -> pa.Table:
        columns = {}
        for name in dict.fromkeys(itertools.chain.from_iterable(rows)):
            values = [row.get(name) for row in rows]
            try:
                columns[name], stray = column_of(values, self._types.get(name))
            except (ValueError, TypeError, OverflowError) as error:
                raise _fault_in(name, error) from None
            if stray is not None:
                self.strays.setdefault(name, stray)
            if columns[name].type == pa.float64():
                self._note_rounding(name, values)
        return pa.table(columns) if columns else pa.Table.from_struct_array(pa.array(rows, pa.struct([])))

    def _with_pyarrow(self, block: bytes) -> pa.Table | None:
        """None if Python must parse the block."""

        def parse(types: dict[str, pa.DataType]) -> pa.Table:
            how = pyarrow.json.ParseOptions(pa.schema(types))
            return pyarrow.json.read_json(pa.BufferReader(lent(memoryview(block))), parse_options=how)

        try:
            sample = next(records([block[:_SAMPLE_BYTES]], {}))
            told = self._types_shown_by(sample)
            table = parse(told)
            if not told.keys() >= set(table.column_names):
                guessed = {name: table[name] for name in table.column_names if name not in told}
                spelled = {name: _retyped(column, _spelled_type) for name, column in guessed.items()}
                has_list = _MISREADS_LISTS and any("list<" in str(type) for type in spelled.values())
                if has_list or any(spelled[name] != column.type for name, column in guessed.items()):
                    table = parse(told | spelled)
                # pyarrow rounds an integer that is beyond int64, or that stands among fractions.
                is_huge = any(_retyped(column, _huge_as_integer) != column.type for column in guessed.values())
                if is_huge and block_matches(block, r"[^\d.]\d{16}"):
                    return None
            table.validate(full=True)
        except (ValueError, NotImplementedError):
            return None
        # pyarrow puts the columns that it was told of first.
        return table.select(list(dict.fromkeys([*itertools.chain.from_iterable(sample), *table.column_names])))

    def _types_shown_by(self, sample: list[Record]) -> dict[str, pa.DataType]:
        told = {
            name: type for name, type in self._types.items() if pa.types.is_nested(type) or pa.types.is_decimal(type)
        }
        told |= {name: pa.string() for name, type in self._types.items() if keeps_digits(type) and name not in told}
        for name, value in itertools.chain.from_iterable(map(dict.items, sample)):
            if isinstance(value, str):
                told[name] = pa.string()
            elif isinstance(value, int) and not -(2**63) <= value < 2**63:
                told.setdefault(name, LONG_INTEGER)
        return told

    def merged(self, tables: list[pa.Table]) -> pa.Table:
        """One table, in which each column has a type that holds all its values."""
        columns = {}
        for name in dict.fromkeys(name for table in tables for name in table.column_names):
            parts = [table[name] if name in table.column_names else pa.nulls(len(table)) for table in tables]
            try:
                columns[name] = self._common(name, parts)
            except (ValueError, TypeError, NotImplementedError) as error:
                raise _fault_in(name, error) from None
        return pa.table(columns) if columns or not tables else pa.concat_tables(tables)

    def _as_floats(self, name: str, part: Any) -> Any:
        if part.type not in (pa.int64(), LONG_INTEGER):
            return part
        floats = part.cast(pa.float64(), safe=False)
        self._note_rounding(
            name, [int(value) for value in part.filter(pc.greater_equal(pc.abs(floats), 2.0**53)).to_pylist()]
        )
        return floats

    def _common(self, name: str, parts: list[Any]) -> Any:
        if any(part.type == pa.float64() for part in parts) and not any(part.type == pa.string() for part in parts):
            parts = [self._as_floats(name, part) for part in parts]
        try:
            return pa.concat_tables([pa.table({name: part}) for part in parts], promote_options="permissive")[0]
        except TypeError:
            if any(pa.types.is_nested(part.type) for part in parts):
                raise
        valid = [part.drop_null() for part in parts if part.null_count < len(part)]
        rarest = min(
            valid, key=lambda part: sum(len(other) for other in valid if other.type == part.type), default=None
        )
        if rarest is not None:
            self.strays.setdefault(name, rarest[:1].cast(pa.string())[0].as_py())
        return pa.concat_tables([pa.table({name: part.cast(pa.string())}) for part in parts])[0]


class _Column:
    """Gives a parsed column its type, which the first table decides."""

    def __init__(self, name: str, first: Any, named: pa.DataType | None, date_format: str | None) -> None:
        self._name, self._named = name, named
        self._spelling = Spelling(name, named, DecimalMark(",", False, []), date_format)
        is_text = first.type == pa.string()
        self._has_format = bool(is_text and date_format and Dates.in_format(head(first), date_format))
        self._type = named or (None if self._has_format else _retyped(first, _final_type))
        self._stray = stray_date(first) if is_text and named is None and self._type == pa.string() else None
        # Other spellings than ISO 8601 are text in JSON, so a column of them is no cause for a warning.
        if self._stray and read_iso(head(first)[:1]) is None and read_iso(head(first)[-1:]) is None:
            self._stray = None
        self._hint = ""

    def convert(self, column: Any) -> Any:
        if column.type == pa.string() and (self._named is not None or self._has_format):
            return self._spelling.convert(column)
        if self._named is not None and pa.types.is_nested(column.type):
            return column
        try:
            if self._named is not None and column.type == pa.int64() and pa.types.is_temporal(self._named):
                column = column.cast(pa.int32() if self._named.bit_width == 32 else pa.int64())
            return column.cast(self._type)
        except (ValueError, NotImplementedError) as error:
            raise ValueError(f"in the column {self._name!r}, {str(error).rstrip('.')}.{self._hint}") from None
        finally:
            self._hint = f" {SCAN_HINT}" if self._named is None else ""

    def note(self, stray: str | None) -> str | None:
        if stray is not None and self._named is None:
            return stays_text(self._name, stray, "of the same JSON type as the other values")
        return stays_text(self._name, self._stray, "a date like the others") if self._stray else self._spelling.note()


def _check_fit(table: pa.Table, schema: pa.Schema, later: pa.Table, types: dict[str, pa.DataType]) -> None:
    for field in table.schema:
        if field.name not in schema.names:
            raise ValueError(f"the column {field.name!r} is not in the first rows. {SCAN_HINT}")
        if field.name not in types and field.type != schema.field(field.name).type:
            raise ValueError(
                f"the column {field.name!r} changes from {schema.field(field.name).type} to "
                f"{later[field.name].type}. {SCAN_HINT}"
            )


def read_json(source: Source) -> Tables:
    types, is_whole = schema_types(source.options), source.options["whole"]
    parser = _Parser(types)
    # pyarrow parses each megabyte of a block on a core of its own.
    blocks = parser.tables(source.text(), max(BATCH_BYTES, pa.cpu_count() << 20 if is_whole else 0))
    parsed = []
    for table in blocks:
        parsed.append(table)
        if not is_whole:
            break
        yield None
    first = parser.merged(parsed)
    parsed.clear()
    for name in types:
        if name not in first.column_names:
            first = first.append_column(name, pa.nulls(len(first)))
    schema, date_format = first.schema, source.options.get("dateFormat")
    columns = {name: _Column(name, first[name], types.get(name), date_format) for name in schema.names}

    def converted(table: pa.Table) -> pa.Table:
        return pa.table({name: each.convert(table[name]) for name, each in columns.items()}) if columns else table

    try:
        yield converted(first)
        del first
        for later in blocks:
            table = parser.merged([pa.Table.from_batches([], schema), later])
            _check_fit(table, schema, later, types)
            yield converted(table)
    finally:
        notes = [each.note(parser.strays.get(name)) for name, each in columns.items()]
        floats = [name for name in parser.rounded if name in columns and schema.field(name).type == pa.float64()]
        source.notes += few(notes + [is_rounded(name, parser.rounded[name]) for name in floats])
