"""CSV as people save it. The first lines tell pyarrow how to split it into text, which is then given its types."""

from __future__ import annotations

import codecs
import csv
import functools
import io
import itertools
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ._cells import all_match, has_words, head
from ._common import BATCH_BYTES, BOM, Options, check_names, schema_types, wanted_columns, whole_lines
from ._lending import lent
from ._numbers import DecimalMark
from ._quotes import QuotedText, check_quotes, quoted_text
from ._spellings import Spelling, convert_all, few

if TYPE_CHECKING:
    from ._reading import Source, Tables

# Less than the longest field that the csv module takes.
_SAMPLE_BYTES = 120_000
# In a tie the earlier wins, since commas also occur inside names and numbers.
_SEPARATORS = "\t;|,"
_PLAIN_NUMBER = r"[-+]?[\d.]+([eE][-+]?\d+)?"


class Line(NamedTuple):
    # How many lines of the file lie before it.
    after: int
    cells: list[str]


def _not_text(encoding: str) -> ValueError:
    return ValueError(f'it is not {encoding} text. Name its `encoding`, such as "windows-1252" or "utf-16".')


def _sample(source: Source, encoding: str) -> tuple[str, bool]:
    """The start of the file, and whether that is all of it. A wide table's lines get the room that they need."""
    stream = source.text()
    start = b""
    while (part := stream.read(_SAMPLE_BYTES)) and (start := start + part).count(b"\n") < 20:
        if len(start) > BATCH_BYTES:
            break
    try:
        text = codecs.getincrementaldecoder(encoding)().decode(start)
    except LookupError:
        raise ValueError(f"there is no encoding {encoding!r}.") from None
    except UnicodeError:
        raise _not_text(encoding) from None
    # Inside quotes a NUL is part of a value.
    unquoted = re.sub(r'"[^"\0][^"\0][^"]*"|"[^"\0]*\0[^"\0]*"', lambda cell: cell[0].replace("\0", " "), text[:1000])
    if (at := unquoted.find("\0", 0, 200)) >= 0:
        raise ValueError(
            f"line {text.count(chr(10), 0, at) + 1} has a NUL byte. The file may be damaged, binary, or UTF-16 "
            'text. Name its `encoding`, such as "utf-16-le", if it is text.'
        )
    return text.removeprefix("\ufeff"), not stream.read(1)


def _lines(text: str, separator: str, skipped: int) -> list[Line]:
    file = io.StringIO(text.replace("\0", "?"), newline="")
    for _ in range(skipped):
        if not file.readline():
            break
    reader = csv.reader(file, delimiter=separator)
    lines, after = [], skipped
    try:
        for cells in reader:
            if len(cells) > 1 or "".join(cells).strip():
                lines.append(Line(after, cells))
            after = skipped + reader.line_num
    except csv.Error:
        pass  # a very long field ends the sample
    return lines


def _is_title(line: Line, width: int) -> bool:
    start, *others = line.cells
    # A column may be called "#" or "#id", but a comment goes on after a space.
    is_comment = start.startswith("#") and (" " in start or len(line.cells) != width or not all(others))
    return is_comment or not any(cell.strip() for cell in others)


def _table_start(lines: list[Line]) -> int:
    """The first line that fills more than its first cell."""
    width = len(lines[-2 if len(lines) > 2 else -1].cells)
    return next((i for i, line in enumerate(lines[:50]) if not _is_title(line, width)), 0)


def _fit(lines: list[Line]) -> float:
    """The share of lines that have as many cells as the header, or 0 if this does not look like a table at all."""
    if not lines:
        return 0
    start = _table_start(lines)
    width = len(lines[start].cells)
    share = sum(len(line.cells) == width for line in lines) / len(lines)
    return share if width > 1 and (start == 0 or share >= 0.5) else 0


def _is_one_column_of_numbers(text: str, options: Options) -> bool:
    lines = _lines(text, ";", options.get("skipRows", 0))
    if not lines or (options.get("header", True) and "," in lines.pop(0).cells[0]):
        return False
    return all(len(line.cells) == 1 and not re.search(r",.*,|[^\d\s],|,\D", line.cells[0]) for line in lines)


def _layout(text: str, options: Options) -> tuple[str, list[Line]]:
    """The separator, and the sample's lines from the header on."""
    candidates = options.get("separator") or _SEPARATORS
    if options.get("decimalComma") and "separator" not in options and _is_one_column_of_numbers(text, options):
        candidates = ";"
    tried = {separator: _lines(text, separator, options.get("skipRows", 0)) for separator in candidates}
    separator = max(candidates, key=lambda candidate: _fit(tried[candidate]))
    lines = tried[separator]
    if not lines:
        raise ValueError("it has no header and no rows.")
    start = _table_start(lines) if _fit(lines) and options.get("header", True) and "skipRows" not in options else 0
    if start > 0:
        above, header = lines[start - 1], lines[start]
        set_apart = header.after > above.after + 1 or len(above.cells) > 1 or above.cells[0].startswith(("#", "sep="))
        if not set_apart:
            raise ValueError(
                f"line {header.after} has one field, but line {header.after + 1} has {len(header.cells)}. "
                f"If the header is the later one, set `skipRows` to {header.after}. "
                "If there is one column, name another `separator`, or set `decimalComma` for numbers like 1,5."
            )
    return separator, lines[start:]


def _names(header: list[str], options: Options) -> list[str]:
    if options.get("header", True):
        return [name.strip() for name in header]
    return [f"column_{i + 1}" for i in range(len(header))]


def _unspaced(text: Any) -> Any:
    return pc.if_else(pc.equal(text, " "), None, pc.utf8_trim(text, " "))


def _may_have_blank_rows(options: Options, body: str, width: int, quoted: QuotedText) -> bool:
    """A spreadsheet writes a blank row as a line of separators, and a program a row of nulls."""
    if "keepEmptyRows" in options:
        return not options["keepEmptyRows"]
    # Spreadsheets quote only what they must. `write`, pyarrow and R quote the names.
    return width > 1 and not body.startswith('"') and not quoted and options.get("header", True)


def _shows_blank_row(source: Source, separator: str, lines: list[Line]) -> bool:
    with open(source.path, "rb") as file:
        file.seek(max(0, source.size - 4096))
        ends_empty = re.search(rb"[\r\n]%b+\s*\Z" % re.escape(separator.encode()), file.read())
    return bool(ends_empty) or any(not any(line.cells) for line in lines)


def _quoted_columns(table: pa.Table, file: _File) -> set[str]:
    """
    Those whose quotes make them text. pyarrow does not tell which values were quoted, but it takes only bare ones for
    null. So the first rows are read again, with their own values as the spellings of null.
    """
    spans = {}
    for name, text in zip(table.column_names, table.columns, strict=True):
        start = pc.index(pc.greater(pc.binary_length(text), 0), True).as_py()
        sample = head(text)
        could_be_typed = not has_words(sample) if file.quoted == "all" else all_match(sample, _PLAIN_NUMBER)
        if start >= 0 and could_be_typed and file.may_quote(start, text[start].as_py()):
            spans[name] = start, text[start : start + 100]
    if not spans:
        return set()
    batches, rows = [], max(start + len(text) for start, text in spans.values())
    for batch in file.read_again(
        ["", *{value for _, text in spans.values() for value in text.drop_null().to_pylist()}]
    ):
        batches.append(batch)
        if sum(map(len, batches)) >= rows:
            break
    again = pa.Table.from_batches(batches)
    return {
        name for name, (at, text) in spans.items() if again[name][at : at + len(text)].null_count == text.null_count
    }


def _note_total(table: pa.Table, notes: list[str]) -> None:
    label = table[0][-1].as_py()
    if isinstance(label, str) and re.fullmatch(r"(?i)(grand )?totals?:?", label.strip()):
        notes.append(f"the last row is called {label!r}. If it sums up the others, filter it out.")


class _File:
    """A file's layout, and the ways to read its cells as text."""

    def __init__(self, source: Source) -> None:
        self._source, options = source, source.options
        self.encoding = options.get("encoding", "utf-8")
        self._sample, self._is_all = _sample(source, self.encoding)
        self.separator, lines = _layout(self._sample, options)
        self._above, self._has_header = lines[0].after, options.get("header", True)
        self.names = _names(lines[0].cells, options)
        width = len(self.names)
        # Without the header, and the last line, which may be cut.
        self._sample_rows = sum(len(line.cells) == width for line in lines[1:-1])
        self.is_spaced = width > 1 and all(cell.startswith(" ") for cell in lines[0].cells[1:])
        body = "".join(io.StringIO(self._sample, newline="").readlines()[self._above :])
        self.quoted = quoted_text(body, self.separator, width) if self._has_header else None
        # Columns go by their numbers, since names may repeat.
        wanted = wanted_columns(options, self.names) or self.names
        self.wanted = [str(i) for i, name in enumerate(self.names) if name in wanted]
        # A row is blank only if the columns that are not wanted are too, and those are read only for a good reason.
        self._may_have_blanks = _may_have_blank_rows(options, body, width, self.quoted)
        self.skips_blanks = self._may_have_blanks and (
            len(self.wanted) == width or "keepEmptyRows" in options or _shows_blank_row(source, self.separator, lines)
        )
        self._included = [str(i) for i in range(width)] if self.skips_blanks else self.wanted

    def _stream(self, is_main: bool) -> pa.NativeFile:
        """In UTF-8. The main stream is the one whose progress is shown."""
        if self._is_all:
            # pyarrow needs the line end that a file of one line may lack.
            return pa.BufferReader(lent(memoryview(f"{self._sample}\n".encode())))
        source = self._source
        stream = source.text() if is_main else pa.input_stream(source.path, compression=source.options.get("codec"))
        return pa.transcoding_input_stream(stream, self.encoding, "utf-8")

    def _options(self, nulls: list[str]) -> dict[str, Any]:
        separator = self.separator
        return {
            "read_options": pyarrow.csv.ReadOptions(
                column_names=[str(i) for i in range(len(self.names))],
                skip_rows=self._above,
                skip_rows_after_names=int(self._has_header),
                block_size=BATCH_BYTES,
            ),
            "parse_options": pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                invalid_row_handler=lent(lambda row: "error" if row.text.replace(separator, "").strip() else "skip"),
            ),
            "convert_options": pyarrow.csv.ConvertOptions(
                include_columns=self._included,
                column_types={i: pa.string() if i in self.wanted else pa.binary() for i in self._included},
                null_values=nulls,
                strings_can_be_null=True,
                quoted_strings_can_be_null=False,
            ),
        }

    def may_quote(self, row: int, value: str) -> bool:
        """False if the sample shows that this value of this row is bare."""
        return row >= self._sample_rows or '"' in value or f'"{value}"' in self._sample

    def read_again(self, nulls: list[str]) -> Any:
        return pyarrow.csv.open_csv(self._stream(False), **self._options(nulls))

    def _checks(self) -> Iterator[None]:
        """Goes through the file's bytes, a block in each step."""
        stream = self._stream(False)
        start = stream.read(BATCH_BYTES).removeprefix(BOM)
        blocks = whole_lines(itertools.chain([start], iter(functools.partial(stream.read, BATCH_BYTES), b"")))
        blank = f"\n{self.separator * (len(self.names) - 1)}".encode()
        seeks_blank = self._may_have_blanks and not self.skips_blanks
        for block in check_quotes(blocks, self.separator, self._above):
            if seeks_blank and (blank + b"\n" in block or blank + b"\r" in block):
                seeks_blank = False
                self._source.notes.append(
                    "lines of only separators are read as nulls. `keepEmptyRows: false` skips them."
                )
            yield None

    def tables(self) -> Tables:
        how, checks = self._options([""]), self._checks()
        try:
            for table in self._source.tables(
                lambda: pyarrow.csv.read_csv(self._stream(True), **how),
                lambda: pyarrow.csv.open_csv(self._stream(True), **how),
            ):
                # The checks run while pyarrow reads, and stay ahead of the rows that are given out.
                is_last = table is not None and self._source.options["whole"]
                yield from checks if is_last else itertools.islice(checks, 2)
                yield table
        except pa.ArrowInvalid as error:
            if "invalid UTF8" in str(error):
                raise _not_text(self.encoding) from None
            # An open quote is the likelier cause of a row with too few cells.
            yield from checks
            raise
        yield from checks


def _without_blank_rows(table: pa.Table) -> pa.Table:
    if not all(column.null_count for column in table.columns):
        return table
    is_filled = functools.reduce(pc.or_, [column.is_valid() for column in table.columns])
    return table if pc.all(is_filled).as_py() else table.filter(is_filled)


def read_csv(source: Source) -> Tables:
    options, file = source.options, _File(source)
    types = schema_types(options)
    check_names(list(types), file.names)
    names = [file.names[int(i)] for i in file.wanted]
    mark = DecimalMark(file.separator, options.get("decimalComma"), source.notes)
    spellings: list[Spelling] = []
    skipped, last = 0, None
    try:
        for table in file.tables():
            if table is not None:
                if not spellings:
                    texts = file.quoted and _quoted_columns(table.select(file.wanted), file)
                    for i, name in zip(file.wanted, names, strict=True):
                        type = types.get(name, pa.string() if texts and i in texts else None)
                        spellings.append(Spelling(name, type, mark, options.get("dateFormat")))
                rows_read, table = len(table), _without_blank_rows(table) if file.skips_blanks else table
                skipped += rows_read - len(table)
                columns = [_unspaced(table[i]) if file.is_spaced else table[i] for i in file.wanted]
                columns = convert_all(spellings, columns, mark)
                # Separators at the ends of the lines make columns with no name and no values.
                kept = [i for i, name in enumerate(names) if name or columns[i].type != pa.null()]
                table = pa.Table.from_arrays([columns[i] for i in kept], [names[i] for i in kept])
                last = table if len(table) > 1 and table.num_columns > 1 else last
            yield table
    except UnicodeError:
        raise _not_text(file.encoding) from None
    finally:
        source.notes += few([spelling.note() for spelling in spellings])
    if skipped and "keepEmptyRows" not in options:
        source.notes.append(f"lines of only separators are skipped: {skipped}. `keepEmptyRows` reads them as nulls.")
    if last is not None:
        _note_total(last, source.notes)
